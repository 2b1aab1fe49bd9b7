#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "tests/program/worker/helpers.hpp"

namespace headway::test {
namespace {

std::vector<std::string> publish_with(std::vector<std::string> more) {
  more.insert(more.begin(), {"publish", "--repository", "acme/app", "--number", "7", "--lease-revision", "3",
                             "--claim-generation", "1"});
  return more;
}

reply publications_of(const server& headway) {
  return headway.get("/v1/items?lane=publications");
}

}  // namespace

TEST_CASE("a command publishes under its item's tuple without holding a token") {
  const bool embedded = GENERATE(false, true);
  const std::string script = "echo [1.10] | headway publish && echo [2] | headway publish >second";
  const server headway{"[lanes.publications]\nkind = 'publication'\n[lanes.webhooks]\n" +
                       (embedded ? "command = ['sh', '-c', '" + script + "']" : "")};
  const std::string id = headway.push({});
  if (!embedded) headway.run(work_on({"--drain"}, script));
  until_state(headway, id, "completed");

  const reply listed = publications_of(headway);
  REQUIRE(listed.json().at("items").as_array().size() == 1);
  CHECK(listed.text("/items/0/key") == "acme/app#7");
  CHECK(listed.number("/items/0/lease_revision") == headway.item(id).number("/lease_revision"));
  CHECK(headway.get("/v1/items/" + listed.text("/items/0/id") + "/body").body == "[1.10]");
  CHECK_THAT(file_of(headway, "second"), Catch::StartsWith("deduplicated: acme/app#7"));
}

TEST_CASE("what a command writes to its file is published with its report, and only if it succeeds") {
  const auto [script, error] = GENERATE(table<std::string, std::string>(
      {{"echo [1.10] >$HEADWAY_PUBLISH_FILE", ""},
       {"echo [1.10] >$HEADWAY_PUBLISH_FILE; exit 1", "exit status 1"},
       {"rm $HEADWAY_PUBLISH_FILE; mkfifo $HEADWAY_PUBLISH_FILE",
        "HEADWAY_PUBLISH_FILE cannot be read: it is not a"},
       {"echo 1 >one; ln -sf $PWD/one $HEADWAY_PUBLISH_FILE",
        "HEADWAY_PUBLISH_FILE cannot be read: it is a link"},
       {"truncate -s 1T $HEADWAY_PUBLISH_FILE", "HEADWAY_PUBLISH_FILE cannot be read: it is over 128 MiB"},
       {"echo [1.10] >$HEADWAY_PUBLISH_FILE.new; mv $HEADWAY_PUBLISH_FILE.new $HEADWAY_PUBLISH_FILE", ""},
       {"echo plain words >$HEADWAY_PUBLISH_FILE", "HEADWAY_PUBLISH_FILE must hold JSON"},
       {"printf \\\"%070000d\\\" 0 >$HEADWAY_PUBLISH_FILE", "its result was refused"}}));
  const server headway{"max_body = '64KiB'"};
  const std::string id = headway.push({});
  headway.run(work_on({"--drain"}, script));
  CHECK(headway.state(id) == (error.empty()              ? "completed"
                              : error == "exit status 1" ? "retryable"
                                                         : "failed"));
  CHECK_THAT(headway.item(id).text("/error"), Catch::StartsWith(error));
  const reply listed = publications_of(headway);
  CHECK(listed.text("/items/0/from_item") == (error.empty() ? id : ""));
  if (error.empty()) CHECK(headway.get("/v1/items/" + listed.text("/items/0/id") + "/body").body == "[1.10]");
}

TEST_CASE("in a batch, a result that is refused costs only its own item") {
  const server headway;
  const std::array ids{headway.push({.number = 1}), headway.push({.number = 2})};
  constexpr std::string_view line =
      R"({{"id":{},"outcome":"completed","publish":{{"lane":"{}","payload":1}}}})";
  write_file(headway.folder() / "said",
             fmt::format(line, ids[0], "nowhere") + '\n' + fmt::format(line, ids[1], "publications"));
  headway.run(work_on({"--drain", "--batch", "2"}, "cat said >$HEADWAY_RESULTS"));
  CHECK(headway.state(ids[0]) == "failed");
  CHECK(publications_of(headway).text("/items/0/from_item") == ids[1]);
}

TEST_CASE("a command that exits with 65 may say why, and a verdict in a batch is passed on") {
  const server headway;
  const std::string broken = headway.push({.number = 1});
  headway.run(work_on({"--drain"}, R"(echo '"it is broken"' >$HEADWAY_PUBLISH_FILE; exit 65)"));
  CHECK(headway.state(broken) == "failed");
  CHECK(publications_of(headway).text("/items/0/from_item") == broken);

  const std::array ids{headway.push({.number = 2}), headway.push({.number = 3})};
  write_file(headway.folder() / "said", fmt::format(R"({{"id":{},"outcome":"completed","verdict":"failed"}}
                                                       {{"id":{},"outcome":"skipped"}})",
                                                    ids[0], ids[1]));
  headway.run(work_on({"--drain", "--batch", "2"}, "cat said >$HEADWAY_RESULTS"));
  CHECK(headway.item(ids[0]).text("/verdict") == "failed");
  CHECK(headway.state(ids[1]) == "skipped");
}

TEST_CASE("publish uses the claim's subject, unless it is given another or none") {
  const bool none = GENERATE(false, true);
  const server headway;
  const std::string label = headway.push({.action = "labeled"});
  headway.run(
      work_on({"--drain"}, none ? "echo 1 | headway publish --subject ''" : "echo 1 | headway publish"));
  CHECK(publications_of(headway).text("/items/0/subject") == (none ? "" : label));
  CHECK(publications_of(headway).text("/items/0/from_item") == label);
  headway.run(publish_with({"--subject", "Lint"}), {.input = "1"});
  CHECK(publications_of(headway).text("/items/0/key") == "acme/app#7/Lint");
}

TEST_CASE("a run's token publishes its own tuple while it runs, and does nothing else") {
  const server headway;
  const std::string id = headway.push({});
  const auto worker = headway.spawn(work_on({}, R"(printf %s $HEADWAY_PUBLISH_URL >url
      printf %s $HEADWAY_PUBLISH_TOKEN >token; : >started; )" +
                                                    wait_for_go));
  until_file(headway, "started");
  const auto ask = [&](const std::string& target, const std::string& fields) {
    const std::string body = "{" + fields +
                             R"(, "payload": 1, "repository": "Acme/App", "claim_generation": )" +
                             headway.item(id).text("/claim_generation") + "}";
    return fetch(file_of(headway, "url"),
                 {"POST", target, {{"Authorization", "Bearer " + file_of(headway, "token")}}, body})
        .status;
  };
  const std::string target = "/v1/lanes/publications/publications";
  const std::string revision = "\"lease_revision\": " + headway.item(id).text("/lease_revision");
  const std::string own = revision + ", \"number\": 7";
  CHECK(ask(target, revision + ", \"number\": 8") == 403);
  CHECK(ask(target, own + ", \"number\": 8") == 403);
  CHECK(ask(target, R"("lease_revision": 999999999, "number": 7)") == 403);
  CHECK(ask("/v1/lanes/webhooks/pause", own) == 403);
  CHECK(ask("/v1/lanes/webhooks/pause?/publications", own) == 403);
  CHECK(ask(target, own) == 202);
  let_go(headway);
  until_state(headway, id, "completed");
  CHECK(ask(target, own) == 401);
}

TEST_CASE("on GitHub Actions the run and its attempt are the provenance") {
  const server headway;
  write_file(headway.folder() / "plan.txt", "2 to \"add\"\n");
  const auto done =
      headway.run(publish_with({"--text", "plan.txt"}),
                  {.variables = {{"GITHUB_RUN_ID", "30091560737"}, {"GITHUB_RUN_ATTEMPT", "2"}}});
  CHECK_THAT(done.out, Catch::StartsWith("queued: acme/app#7"));
  const reply listed = publications_of(headway);
  CHECK(listed.text("/items/0/run_id") == "30091560737");
  CHECK(listed.number("/items/0/run_attempt") == 2);
  CHECK(headway.get("/v1/items/" + listed.text("/items/0/id") + "/body").body == R"("2 to \"add\"\n")");
}

TEST_CASE("publish refuses what it cannot send, and says why") {
  const server headway;
  CHECK_THAT(headway.run({"publish"}, {.input = "{}"}).err,
             Catch::Contains("--repository or set HEADWAY_REPOSITORY"));
  CHECK_THAT(headway.run(publish_with({})).err, Catch::Contains("standard input is empty"));
  CHECK_THAT(headway.run(publish_with({}), {.input = "1, \"number\": 8"}).err, Catch::Contains("add --text"));
  CHECK_THAT(headway.run(publish_with({"none.json"})).err, Catch::Contains("cannot read none.json"));
  CHECK(headway.run(publish_with({"--lane", "webhooks"}), {.input = "{}"}).status == 1);
  CHECK(publications_of(headway).text("/items") == "[]");
}

TEST_CASE("publish says whether its own result is the one that will be published") {
  const server headway;
  const auto send = [&](const char* attempt) {
    return headway.run(publish_with({"--run-attempt", attempt}), {.input = "1"}).out;
  };
  CHECK_THAT(send("1"), Catch::StartsWith("queued"));
  CHECK_THAT(send("1"), Catch::Contains("this result is dropped"));
  CHECK_THAT(send("2"), Catch::Contains("this fresher one replaces"));
  headway.post("/v1/lanes/publications/claim");
  CHECK_THAT(send("3"), Catch::Contains("used only if that fails"));
}

TEST_CASE("a command that forgets its result does not publish the webhook instead") {
  const server headway;
  const std::string id = headway.push({});
  headway.run(work_on({"--drain"}, "headway publish"));
  CHECK_THAT(headway.item(id).text("/error"), Catch::Contains("standard input is the item's own payload"));
  CHECK(publications_of(headway).text("/items") == "[]");
}

}  // namespace headway::test
