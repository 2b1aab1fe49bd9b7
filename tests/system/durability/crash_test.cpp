// The server dies under load, and is held to all that it has acknowledged.
#include <fmt/core.h>

#include "tests/system/durability/disk.hpp"
#include "tests/system/durability/steps.hpp"
#include "tests/system/durability/traffic.hpp"

namespace headway::test {
namespace {

const std::vector<std::string> no_promises;

struct crashing_server {
  explicit crashing_server(unsigned seed) : luck{seed}, load{running, seed * 1000} {}

  /// From outside at any moment, or from inside a commit, at one of its calls.
  void die_under_load(bool from_outside) {
    const int enough = load.acknowledged() + static_cast<int>(1 + luck() % 20);
    load.run([&] {
      until([&] { return load.acknowledged() >= enough; });
      if (from_outside) {
        running.kill();
      } else {
        under.controls().dies_in = static_cast<int>(1 + luck() % 80);
        running.process().wait();
      }
    });
  }

  void recover() {
    require_sound(running);
    running.restart();
    load.audit();
    REQUIRE(load.broken_promises() == no_promises);
  }

  std::mt19937 luck;
  disk under;
  server running{server_options{.variables = under.variables()}};
  traffic load;
};

TEST_CASE("after a power cut an answered webhook is in every lane that wanted it") {
  disk under;
  std::mt19937 luck{1};
  server on{
      {.toml = fmt::format(
           "sources.github = {{ secret = '{}', lanes = ['a', 'b', 'c'] }}\n[lanes.a]\n[lanes.b]\n[lanes.c]",
           hook_secret),
       .variables = under.variables()}};
  int sent = 0;
  for (int round = 0; round < 6 * effort(); ++round) {
    const int first = sent + 1;
    const auto send = [&](int n) {
      return on.hook(pull_request{.number = n}.json(), "pull_request", std::to_string(n));
    };
    under.controls().dies_in = 1 + static_cast<int>(luck() % 100);
    CHECK_THROWS([&] {
      while (send(++sent).status == 202) continue;
    }());
    on.kill();
    under.cut_power(0.5, luck);
    on.restart();
    CHECK(send(sent).json().at("items").as_array().size() == 3);
    for (int n = first; n <= sent; ++n)
      CHECK(on.get(fmt::format("/v1/items?delivery_id={}", n)).json().at("items").as_array().size() == 3);
  }
}

TEST_CASE("after a power cut an item is completed if and only if its result is published") {
  disk under;
  std::mt19937 luck{2};
  server on{server_options{.variables = under.variables()}};
  int number = 0;
  for (int round = 0; round < 8 * effort(); ++round) {
    under.controls().dies_in = 1 + static_cast<int>(luck() % 60);
    CHECK_THROWS([&] {
      for (;;) {
        on.push({.number = ++number});
        on.post("/v1/lanes/webhooks/leases/" + claim(on).text("/lease") + "/finish",
                R"({"outcome":"completed","publish":{"lane":"publications","payload":1}})");
      }
    }());
    on.kill();
    under.cut_power(0.5, luck);
    on.restart();
    const std::int64_t completed = on.get("/v1/lanes/webhooks").number("/totals/completed");
    until([&] { return on.get("/v1/lanes/publications").number("/totals/queued") == completed; });
    CHECK(on.get("/v1/lanes/publications").number("/totals/deduplicated") == 0);
  }
  require_sound(on);
}

TEST_CASE("a kill under load loses nothing that was acknowledged") {
  const int seed = GENERATE(range(0, effort()));
  crashing_server victim(seed);
  for (int round = 0; round < crashes_per_store; ++round) {
    CAPTURE(seed, round);
    victim.die_under_load(round % 2 == 0);
    victim.recover();
  }
  victim.load.drain_and_audit();
  CHECK(victim.load.broken_promises() == no_promises);
  fmt::print("{} kills, {} deliveries acknowledged\n", crashes_per_store, victim.load.acknowledged());
}

TEST_CASE("a power cut under load loses nothing that was acknowledged") {
  const int seed = GENERATE(range(0, effort()));
  crashing_server victim(seed);
  int sectors = 0;
  for (int round = 0; round < crashes_per_store; ++round) {
    CAPTURE(seed, round);
    victim.die_under_load(round % 5 == 0);
    sectors += victim.under.cut_power(std::array{1.0, 0.5, 0.05}[round % 3], victim.luck);
    victim.recover();
  }
  victim.load.drain_and_audit();
  CHECK(victim.load.broken_promises() == no_promises);
  CHECK(sectors > 0);
  fmt::print("{} cuts, {} deliveries acknowledged, {} sectors lost\n", crashes_per_store,
             victim.load.acknowledged(), sectors);
}

TEST_CASE("the power cut test fails when either kind of syncing is switched off") {
  const auto ignored = GENERATE(&disk_controls::ignores_sync, &disk_controls::ignores_dsync);
  crashing_server victim{1};
  victim.under.controls().*ignored = true;
  // A cut loses an unsynced meta page only if it comes before the next commit's sync, so not every one does.
  bool noticed = false;
  for (int round = 0; round < 100 && !noticed; ++round) {
    victim.die_under_load(false);
    victim.under.cut_power(1, victim.luck);
    if (on_store(victim.running, {"check"}).status == 0) {
      victim.running.restart();
      victim.load.audit();
      noticed = !victim.load.broken_promises().empty();
    } else {
      noticed = true;
    }
  }
  CHECK(noticed);
}

TEST_CASE("a failed write or sync is never acknowledged, and the server exits with the cause") {
  const auto [call, error] = GENERATE(table<disk_call, int>({{disk_call::write, EIO},
                                                             {disk_call::sync, EIO},
                                                             {disk_call::synced_write, EIO},
                                                             {disk_call::synced_write, ENOSPC}}));
  CAPTURE(call, error);
  disk under;
  server running{server_options{.variables = under.variables()}};
  const std::string before = running.push({});

  under.fail_next(call, error);
  CHECK(enqueue(running).status == 503);
  const run_result ended = running.process().wait();
  CHECK(ended.status == 1);
  CHECK_THAT(ended.err, Contains("data.mdb: " + std::generic_category().message(error)));

  std::mt19937 luck{1};
  under.cut_power(0.5, luck);
  require_sound(running);
  running.restart();
  CHECK(claim(running).text("/items/0/id") == before);
}

TEST_CASE("a second server cannot use a data folder") {
  const server first;
  const run_result second = on_store(first, {"serve"});
  CHECK(second.status == 1);
  CHECK_THAT(second.err, Contains("is in use by another server"));
  CHECK(enqueue(first).status == 202);
}

}  // namespace
}  // namespace headway::test
