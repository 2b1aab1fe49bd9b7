#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "tests/support/server.hpp"
#include "tools/headway/client/backlog.hpp"

namespace headway::test {
namespace {

std::string row(int number, int run, std::string_view more = "") {
  return fmt::format(
      R"({{"legacy_key": "acme/app#{}@publish:{}:1", "lease_revision": 1, "claim_generation": 1, {})"
      R"("payload": {{"run": {}}}}})",
      number, run, more, run);
}

std::string rows(int count, int runs_each = 1) {
  std::string text;
  for (int i = 0; i < count; ++i) text += row(1 + i / runs_each, 100 + i) + '\n';
  return text;
}

constexpr std::string_view in_flight =
    R"("state": "processing", "lease": "batch-17", "expires_in_ms": 600000, )";

run_result import_text(const server& headway, const std::string& text, std::vector<std::string> flags = {}) {
  write_file(headway.folder() / "old.jsonl", text);
  flags.insert(flags.begin(), {"import", "old.jsonl"});
  return headway.run(flags);
}

std::int64_t depth(const server& headway, const std::string& state) {
  return headway.get("/v1/lanes/publications").number("/depth/" + state);
}

}  // namespace

TEST_CASE("the rows of an imported lease that is larger than a batch are reported by any of their names") {
  const server headway{
      "[lanes.publications]\nkind = 'publication'\nlegacy_keys_until = 2999-01-01T00:00:00Z"};
  std::string text;
  const bool one_lineage = GENERATE(false, true);
  for (int n = 0; n < 300; ++n) text += row(one_lineage ? 2 : 2 + n, 100 + n, in_flight) + '\n';
  import_text(headway, text);
  const std::string finish = "/v1/lanes/publications/leases/batch-17/finish";
  const reply some = headway.post(
      finish, fmt::format(R"({{"results": [{{"id": "Acme/App#2@publish:0100:1", "outcome": "failed"}},
      {{"id": "{}", "outcome": "failed"}}, {{"id": "acme/app#999@publish:100:1", "outcome": "failed"}}]}})",
                          headway.get("/v1/items?lane=publications").text("/items/0/id")));
  CHECK(some.text("/results/2/code") == "not_in_lease");
  CHECK(depth(headway, "failed") == 2);
  CHECK(headway.post(finish, R"({"outcome": "completed"})").status == 200);
  CHECK(depth(headway, "completed") == 298);
}

TEST_CASE("a request with too many rows is refused whole") {
  const server headway;
  const reply refused = headway.post("/v1/lanes/publications/import", rows(50'001));
  CHECK(refused.text("/code") == "too_large");
  CHECK_THAT(refused.text("/detail"), Catch::Contains("50000 rows"));
  CHECK(depth(headway, "pending") == 0);
}

TEST_CASE("input that never ends, or is too large, is refused before it fills the memory") {
  const server headway;
  write_file(headway.folder() / "huge", "");
  resize_file(headway.folder() / "huge", std::uintmax_t{1} << 40U);
  std::vector<std::string> command = GENERATE(
      values<std::vector<std::string>>({{"import"},
                                        {"send", "--to", "http://127.0.0.1:1", "--config", "headway.toml"},
                                        {"publish", "--repository", "a/b", "--number", "1",
                                         "--lease-revision", "1", "--claim-generation", "1"}}));
  const run_options with_secret{.variables = {{"GITHUB_WEBHOOK_SECRET", std::string{hook_secret}}}};
  command.emplace_back("/dev/zero");
  CHECK_THAT(headway.run(command, with_secret).err,
             Catch::Contains("it is over 128 MiB; more than that must be in"));
  command.back() = "huge";
  CHECK_THAT(headway.run(command, with_secret).err,
             Catch::Matches("headway: cannot read huge: it is over . GiB\n"));
}

TEST_CASE("an import is counted in a dry run, stored once, and skipped when repeated") {
  const server headway;
  const std::string text = rows(1100) + row(1, 100);
  CHECK_THAT(import_text(headway, text, {"--dry-run"}).out,
             Catch::StartsWith("Would import 1100 rows into publications, skipping 1 "));
  CHECK(depth(headway, "pending") == 0);
  CHECK_THAT(import_text(headway, text).out,
             Catch::StartsWith("Imported 1100 rows into publications, skipping 1 "));
  CHECK(headway.run({"import", "--json", "-"}, {.input = text}).out ==
        "{\"dry_run\":false,\"imported\":0,\"skipped\":1101}\n");
  CHECK(depth(headway, "pending") == 1100);
}

TEST_CASE("a file reads the same however it was saved") {
  const server headway;
  const std::string end = GENERATE("\n", "\r\n", "\r");
  const std::string text =
      "\uFEFF" + row(1, 1) + end + end + " \t" + end + "\uFEFF" + row(2, 2) + " " + end + row(3, 3);
  CHECK_THAT(import_text(headway, text).out, Catch::StartsWith("Imported 3 rows into publications.\n"));
}

TEST_CASE("a bad line is named by its number in the file, and nothing is stored") {
  const server headway{"max_body = '64KiB'"};
  const auto [bad, cause] = GENERATE(table<std::string, std::string>({
      {"{\"legacy_key\": ", "JSON"},
      {row(1, 1, R"("state": "waiting", )"), "state"},
      {"[" + row(1, 1) + "]", "jq -c"},
      {R"({"legacy_key": "acme/app#1@publish:1:1", "payload": ")" + std::string(70'000, 'x') + "\"}",
       "max_body"},
  }));
  const run_result done = import_text(headway, "\n" + rows(1100) + "\n" + bad + "\n");
  CHECK(done.status == 1);
  CHECK_THAT(done.err, Catch::Contains("old.jsonl, line 1103: ") && Catch::Contains(cause));
  CHECK(depth(headway, "pending") == 0);
}

TEST_CASE("a lease's rows travel together, however far apart they stand") {
  const server headway{"max_body = '64KiB'"};
  const std::string text = row(5001, 1, in_flight) + '\n' + rows(1100) + row(5002, 2, in_flight);
  REQUIRE(import_text(headway, text).status == 0);
  const reply finished =
      headway.post("/v1/lanes/publications/leases/batch-17/finish", R"({"outcome": "completed"})");
  CHECK(finished.json().at("results").as_array().size() == 2);

  std::vector<std::size_t> groups;
  client::backlog{headway.folder() / "old.jsonl"}.each_chunk([&](std::span<const client::row_group> chunk) {
    if (groups.empty()) CHECK(chunk.front().back().line == 1102);
    groups.push_back(chunk.size());
  });
  CHECK(groups == std::vector<std::size_t>{999, 102});
}

TEST_CASE("import says what is wrong with a file or a lane") {
  const server headway;
  CHECK_THAT(headway.run({"import", "none.jsonl"}).err,
             Catch::Contains("cannot read none.jsonl: No such file"));
  CHECK_THAT(headway.run({"import", "data"}).err, Catch::Contains("cannot read data: Is a directory"));
  CHECK_THAT(import_text(headway, std::string{"\xff\xfe{\0}\0", 6}).err, Catch::Contains("as UTF-8"));
  CHECK(import_text(headway, "", {"--lane", "webhooks"}).status == 1);
  CHECK(import_text(headway, "").out == "Imported 0 rows into publications.\n");
}

TEST_CASE("reconcile goes through all its passes, and changes nothing without --apply") {
  const server headway;
  import_text(headway, rows(30, 3) + row(50, 1, in_flight) + '\n' + row(50, 2));
  CHECK_THAT(headway.run({"reconcile", "--max-items", "7"}).out,
             Catch::StartsWith("Would retire 20 items in publications") &&
                 Catch::Contains("A lease protects 1 item") && Catch::Contains("Add --apply"));
  CHECK(depth(headway, "pending") == 31);
  CHECK_THAT(headway.run({"reconcile", "--max-items", "7", "--apply", "--json"}).out,
             Catch::Contains(R"("eligible":20,"changed":20,"protected":1)"));
  CHECK(depth(headway, "pending") == 11);
  CHECK(depth(headway, "processing") == 1);
}

TEST_CASE("an import stops at a published row that repeats a live one, and warns of rows without a tuple") {
  const server headway;
  const std::string live = R"({"legacy_key": "acme/app#7@publish:1:1", "payload": 1})"
                           "\n";
  const run_result torn = headway.run(
      {"import", "-"}, {.input = live + R"({"legacy_key": "acme/app#7@publish:1:1", "state": "completed"})"});
  CHECK(torn.status == 1);
  CHECK_THAT(torn.err,
             Catch::Contains("line 2: it is completed, and line 1 has the same legacy key as pending"));
  CHECK_THAT(headway.run({"import", "-"}, {.input = live}).err,
             Catch::Contains("1 row without lease_revision"));
}

}  // namespace headway::test
