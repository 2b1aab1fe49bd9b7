#include "tests/system/durability/sample.hpp"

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

void pack(const server& of, const std::string& name) {
  const program tar{{"tar", "-czf", sample_folder() / (name + ".tar.gz"), "--owner=0", "--group=0",
                     "--numeric-owner", "--exclude=lock.mdb", "data"},
                    {.folder = of.folder()}};
  REQUIRE(tar.wait().status == 0);
}

/// Leaves it killed, and what it had answered in the folder.
void fill(server& on, const std::filesystem::path& into) {
  create_directories(into);
  leave_mark_and_fence(on);
  on.restart({.toml = sample_settings()});
  leave_every_state(on, into);
  leave_publications(on);
  write_file(into / "items.json", on.get("/v1/items").body + '\n');
  on.kill();
}

TEST_CASE("make the sample", "[.regenerate]") {
  server on{settings_with("1ms")};
  fill(on, sample_folder());
  pack(on, "killed");
  on.restart();
  REQUIRE(on.stop() == 0);
  REQUIRE(on_store(on, {"backup", sample_folder() / "backup"}).status == 0);
  pack(on, "stopped");

  const std::string database = shared_postgres().new_database();
  server node{{.toml = settings_with("1ms"), .store = database}};
  fill(node, sample_folder() / "postgres");
  const program dump{
      {"pg_dump", "--no-owner", "--format=custom", "--file", sample_folder() / "postgres/dump", database}};
  REQUIRE(dump.wait().status == 0);
}

}  // namespace

std::filesystem::path sample_folder() {
  return in_source("tests/system/durability/format/1");
}

std::string sample_settings() {
  return settings_with("36500d");
}

sample_server::sample_server() : server{sample_settings()} {
  kill();
  reset();
}

void sample_server::reset(const std::string& name) const {
  remove_all(folder() / "data");
  const program tar{{"tar", "-xzf", sample_folder() / (name + ".tar.gz"), "--no-same-owner"},
                    {.folder = folder()}};
  REQUIRE(tar.wait().status == 0);
}

std::string id_of(const server& at, const std::string& delivery_id) {
  return at.get("/v1/items?delivery_id=" + delivery_id).text("/items/0/id");
}

}  // namespace headway::test
