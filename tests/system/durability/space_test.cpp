// The store meets `max_store`, or the end of its disk.
#include <csignal>

#include "store/open.hpp"
#include "tests/system/durability/disk.hpp"
#include "tests/system/durability/steps.hpp"

namespace headway::test {
namespace {

const std::string no_retention = "[lanes.webhooks]\nretention = \"1ms\"\n";

/// Returns how many items were accepted before the first refusal.
int fill(const server& running, std::size_t size, std::mt19937& luck) {
  for (int accepted = 0; accepted < 10'000; ++accepted) {
    const reply answer = enqueue(running, noise(size, luck));
    if (answer.status == 202) continue;
    REQUIRE(answer.status == 507);
    CHECK(answer.text("/code") == "store_full");
    return accepted;
  }
  FAIL("the store never filled up");
  return 0;
}

/// Returns how many items there were.
int complete_all(const server& running) {
  int done = 0;
  for (;;) {
    const reply claimed = claim(running, "webhooks", 64);
    REQUIRE(claimed.status == 200);
    if (claimed.text("/items/0").empty()) break;
    REQUIRE(finish(running, claimed).status == 200);
    done += static_cast<int>(claimed.json().at("items").as_array().size());
  }
  return done;
}

/// The same, once retention has removed them.
int work_off(const server& running) {
  const int done = complete_all(running);
  until([&] { return running.get("/v1/lanes/webhooks").number("/depth/completed") == 0; });
  return done;
}

TEST_CASE("at max_store ingest gets 507, work and retention go on, and ingest resumes by itself") {
  const std::size_t size = GENERATE(1'500, 60'000);
  std::mt19937 luck{1};
  const server running{"max_store = \"1MiB\"\n" + no_retention};
  const int accepted = fill(running, size, luck);
  CHECK(running.hook(noise(size, luck), "star").status == 507);
  CHECK(work_off(running) == accepted);
  CHECK(fill(running, size, luck) > accepted / 2);
  // The pages that a commit frees can take the file a little past it.
  CHECK(file_size(data_file(running)) <= (1 << 20) + (1 << 17));
  require_sound(running);
}

TEST_CASE("a store that small items have filled has room to run them all, with nothing removed") {
  const server running{"max_store = \"2MiB\""};
  std::mt19937 luck{1};
  const int accepted = fill(running, 8, luck);
  CHECK(complete_all(running) == accepted);
}

TEST_CASE("on a full disk ingest gets 507, work and retention go on, and ingest resumes by itself") {
  std::mt19937 luck{1};
  disk under;
  server running{server_options{.toml = no_retention, .variables = under.variables()}};
  under.leave_room(4 << 20);
  const int accepted = fill(running, 20'000, luck);
  under.leave_room(0);

  SECTION("once retention has made room") {
    running.restart();
    CHECK(work_off(running) == accepted);
  }
  SECTION("once the disk has room") {
    under.controls().limited = false;
  }
  CHECK(enqueue(running, noise(20'000, luck)).status == 202);
  require_sound(running);
}

TEST_CASE("a commit that runs into the end of the disk is refused, and the server goes on") {
  // A part of a page, so that a write is cut short; or nothing, so that it fails.
  const int room = GENERATE(0, 1000);
  std::mt19937 luck{1};
  disk under;
  const server running{server_options{.variables = under.variables()}};
  REQUIRE(enqueue(running).status == 202);
  {
    // As a backup does, this keeps freed pages from being used again, so the reserve runs out.
    const auto beside = store::open({running.folder() / "data"}, store::open_mode::read);
    const auto pinned = beside->read();
    under.leave_room(room);
    until([&] {
      return running.post("/v1/lanes/webhooks/resume").status == 507 ||
             running.post("/v1/lanes/publications/pause").status == 507;
    });
  }
  under.controls().limited = false;
  CHECK(enqueue(running).status == 202);
  require_sound(running);
}

TEST_CASE("a store above a lowered max_store still hands out its work, and shrinks") {
  std::mt19937 luck{1};
  server running{"max_store = \"4MiB\"\n" + no_retention};
  const int accepted = fill(running, 30'000, luck);
  running.restart({.toml = "max_store = \"1MiB\"\n" + no_retention});
  CHECK(enqueue(running).status == 507);
  CHECK(work_off(running) == accepted);
  CHECK(enqueue(running).status == 202);
}

TEST_CASE("under steady load with retention the file stops growing, even after a backup was killed") {
  constexpr int items_per_wave = 60;
  constexpr std::size_t item_size = 40'000;
  std::mt19937 luck{1};
  const server running{no_retention};
  const auto wave = [&] {
    for (int n = 0; n < items_per_wave; ++n) REQUIRE(enqueue(running, noise(item_size, luck)).status == 202);
    REQUIRE(work_off(running) == items_per_wave);
  };
  wave();

  disk under;
  under.controls().dies_in = 1;
  REQUIRE(on_store(running, {"backup", "killed"}, {.variables = under.variables()}).status == 128 + SIGKILL);

  // Without reuse, each wave would add its own size. The file grows a reserve at a time, of a mebibyte.
  const std::uintmax_t settled = file_size(data_file(running));
  for (int n = 0; n < 2 + effort(); ++n) wave();
  CHECK(file_size(data_file(running)) < settled + items_per_wave * item_size);
}

}  // namespace
}  // namespace headway::test
