#include "tests/system/durability/sample.hpp"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include "tests/support/paths.hpp"
#include "tests/system/durability/steps.hpp"

namespace headway::test {
namespace {

std::string settings_with(std::string_view retention) {
  return fmt::format(R"(
[lanes.webhooks]
retention = "{0}"
remember = "{1}"
max_runtime = "{1}"
[lanes.publications]
kind = "publication"
retention = "{0}"
)",
                     retention, "36500d");
}

void deliver(const server& to, const pull_request& event) {
  REQUIRE(to.hook(event.json(), "pull_request", event.head).status == 202);
}

void attempt(const server& on, std::string_view outcome, std::string_view lane = "webhooks") {
  REQUIRE(finish(on, claim(on, lane), outcome).status == 200);
}

/// Pull request 1 keeps only a mark, and its publications only a fence.
void leave_mark_and_fence(const server& on) {
  deliver(on, {.head = "removed", .second = 5, .number = 1});
  attempt(on, "completed");
  REQUIRE(publish(on, 1, 5).status == 202);
  attempt(on, "completed", "publications");
  until([&] { return on.get("/v1/items").text("/items/0").empty(); });
}

/// Each delivery id, and each head, is the state in which its item is left.
void leave_every_state(const server& on, const std::filesystem::path& into) {
  deliver(on, {.head = "superseded", .second = 1, .number = 2});
  deliver(on, {.head = "completed", .second = 2, .number = 2, .before = "superseded"});
  attempt(on, "completed");
  deliver(on, {.head = "failed", .number = 3});
  attempt(on, "failed");
  deliver(on, {.head = "parked", .number = 4});
  attempt(on, "park");
  deliver(on, {.head = "processing", .number = 5});
  write_file(into / "claim.json", claim(on).body + '\n');
  deliver(on, {.head = "retryable", .number = 6});
  const std::string lease = claim(on).text("/lease");
  REQUIRE(on.post("/v1/lanes/webhooks/leases/" + lease + "/finish",
                  R"({"outcome":"retry","error":"no luck","retry_in_ms":0})")
              .status == 200);
  deliver(on, {.head = "pending", .number = 7});
  REQUIRE(on.post("/v1/lanes/webhooks/items",
                  R"({"key":"site","delivery_id":"first","version":41,"payload":[1.0]})")
              .status == 202);
  REQUIRE(on.post("/v1/lanes/webhooks/items", R"({"key":"site","delivery_id":"second","payload":[2.0]})")
              .status == 202);
}

void leave_publications(const server& on) {
  REQUIRE(publish(on, 2, 3, 900).text("/status") == "queued");
  REQUIRE(publish(on, 2, 3, 901).text("/status") == "deduplicated");
  REQUIRE(
      on.post(
            "/v1/lanes/publications/import",
            R"({"legacy_key":"acme/app#3@publish:7:2","lease_revision":1,"claim_generation":2,"payload":{}})")
          .status == 200);
  REQUIRE(on.post("/v1/lanes/publications/pause").status == 200);
}

/// Output, a group's limits, a repository's name, and a notice for a lane that is gone.
void leave_what_came_with_format_2(server& on) {
  on.restart({.toml = sample_settings() + "[lanes.old]\noutcomes = \"told\"\n[lanes.told]\n"});
  REQUIRE(on.hook(push_to("acme/first")).status == 202);
  const std::string lease = claim(on).text("/lease");
  REQUIRE(on.post("/v1/lanes/webhooks/leases/" + lease + "/finish",
                  R"({"outcome":"completed","output":"planned"})")
              .status == 200);
  REQUIRE(on.put("/v1/lanes/webhooks/groups/acme", R"({"max_running":3})").status == 200);
  REQUIRE(on.post("/v1/lanes/old/items", R"({"payload":{}})").status == 202);
  const reply held = claim(on, "old");
  on.rewrite(sample_settings());
  REQUIRE(on.post("/v1/reload").status == 200);
  REQUIRE(finish(on, held).status == 200);
  REQUIRE(on.stop() == 0);
}

void pack(const server& of, const std::filesystem::path& file) {
  const program tar{
      {"tar", "-czf", file, "--owner=0", "--group=0", "--numeric-owner", "--exclude=lock.mdb", "data"},
      {.folder = of.folder()}};
  REQUIRE(tar.wait().status == 0);
}

/// Leaves it killed, and what it had answered in the folder.
void fill(server& on, int format, const std::filesystem::path& into) {
  create_directories(into);
  leave_mark_and_fence(on);
  if (format >= 2) leave_what_came_with_format_2(on);
  on.restart({.toml = sample_settings()});
  leave_every_state(on, into);
  leave_publications(on);
  write_file(into / "items.json", on.get("/v1/items").body + '\n');
  on.kill();
}

void make_samples(int format) {
  const std::filesystem::path folder = sample_folder(format);
  server on{settings_with("1ms")};
  fill(on, format, folder);
  pack(on, folder / "killed.tar.gz");
  on.restart();
  REQUIRE(on.stop() == 0);
  REQUIRE(on_store(on, {"backup", folder / "backup"}).status == 0);
  pack(on, folder / "stopped.tar.gz");

  const std::string database = shared_postgres().new_database();
  server node{{.toml = settings_with("1ms"), .store = database}};
  fill(node, format, folder / "postgres");
  const program dump{
      {"pg_dump", "--no-owner", "--format=custom", "--file", folder / "postgres/dump", database}};
  REQUIRE(dump.wait().status == 0);
}

TEST_CASE("make the samples of format 1", "[.]") {
  make_samples(1);
}

TEST_CASE("make the samples of format 2", "[.]") {
  make_samples(2);
}

}  // namespace

std::filesystem::path sample_folder(int format) {
  return in_source("tests/system/durability/format/" + std::to_string(format));
}

std::string push_to(std::string_view repository) {
  boost::json::value event =
      boost::json::parse(pull_request{.number = 1, .repository = std::string{repository}}.json());
  event.at("repository").as_object()["id"] = 42;
  return serialize(event);
}

std::string sample_settings() {
  return settings_with("36500d");
}

sample_server::sample_server(int format) : server{sample_settings()}, format_{format} {
  kill();
  reset();
}

void sample_server::reset(const std::string& name) const {
  remove_all(folder() / "data");
  const program tar{{"tar", "-xzf", sample_folder(format_) / (name + ".tar.gz"), "--no-same-owner"},
                    {.folder = folder()}};
  REQUIRE(tar.wait().status == 0);
}

std::string id_of(const server& at, const std::string& delivery_id) {
  return at.get("/v1/items?delivery_id=" + delivery_id).text("/items/0/id");
}

}  // namespace headway::test
