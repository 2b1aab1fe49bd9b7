// Arrivals go ahead of other work, and starve none of it.
#include "actors/runtime/urgency.hpp"

#include <algorithm>
#include <latch>
#include <random>

#include <caf/actor_system.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/typed_event_based_actor.hpp>

#include "actors/runtime/scheduler.hpp"
#include "tests/actors/rig.hpp"

namespace headway::test {
namespace {

constexpr int batch_size = 200;

struct busy_rig : rig {
  /// Claims a batch with each item on a key of its own.
  grant claim_batch() {
    for (int n = 0; n < batch_size; ++n)
      server->submit(work, lineage_key{std::to_string(n)}, comment(std::to_string(n)), {});
    server.run();
    return claim(batch_size);
  }

  /// Leaves the report with the writer, which goes on only step by step.
  awaited<std::vector<member_result>> report_slowly(const grant& held) {
    server.hold(store_actor::writer);
    return report(held, {{.reported = outcome::completed}});
  }

  void let_commits_take(duration span) {
    server.faults.write = [this, span](auto) {
      server.stall(span);
      return write_fate::synced;
    };
  }

  /// Has the writer alone run, until it has made one commit.
  void commit_once() {
    for (const int before = seen->commits; seen->commits == before; server.run()) server.step();
  }
};

/// The order in which one thread runs lineages that have each been sent one of these commands.
std::vector<std::size_t> order_of_running(const std::vector<rules::command>& commands) {
  namespace msg = actors::msg;
  std::vector<std::size_t> order;
  std::latch all_sent{1};
  {
    const scheduler threads{1};
    // CAF dereferences a null pointer when it spawns a function without arguments.
    threads.system().spawn([](caf::event_based_actor*, std::latch* gate) { gate->wait(); }, &all_sent);
    for (std::size_t n = 0; n < commands.size(); ++n) {
      const auto note_turn = [&order](std::size_t own) -> actors::lineage_actor::behavior_type {
        return {[&order, own](msg::submit&) { order.push_back(own); },
                [](msg::visit&) {},
                [](msg::verdict) {},
                [](msg::forge_answer&) {},
                [](msg::tick) {},
                [](actors::inspect_lineage&) {}};
      };
      actors::submit_to(threads.system().spawn<caf::lazy_init>(note_turn, n), {.asked = commands[n]});
    }
    all_sent.count_down();
  }
  return order;
}

}  // namespace

TEST_CASE("a lineage with an arrival runs before those that a batch has woken") {
  std::vector<rules::command> commands(20, rules::tidy{});
  commands.emplace_back(comment("late"));
  const auto order = order_of_running(commands);
  REQUIRE(order.size() == commands.size());
  CHECK(order.front() == 20);
  CHECK(std::is_sorted(order.begin() + 1, order.end()));
}

TEST_CASE("a flood of arrivals leaves other lineages their turns") {
  std::vector<rules::command> commands(20, comment("flood"));
  commands.emplace_back(rules::tidy{});
  const auto order = order_of_running(commands);
  CHECK(std::ranges::find(order, 20) - order.begin() < 4);
}

TEST_CASE_METHOD(busy_rig, "an arrival is committed ahead of a batch of reports") {
  const auto reported = report_slowly(claim_batch());
  const auto arrival = submit("pr", push("A", 1));
  commit_once();
  CHECK(arrival.code() == "ok");
  CHECK(total_of(total::completed) == 4);

  commit_once();
  CHECK(total_of(total::completed) == 4 + 32);
  server.hold(std::nullopt);
  server.run();
  CHECK(reported.get().size() == batch_size);
  CHECK(total_of(total::completed) == batch_size);
}

TEST_CASE_METHOD(busy_rig, "a batch shares one commit when nothing is arriving") {
  const grant held = claim_batch();
  server.pass(100ms);
  report_slowly(held);
  commit_once();
  CHECK(total_of(total::completed) == batch_size);
}

TEST_CASE_METHOD(busy_rig, "while webhooks are coming, a rest follows each batch") {
  const auto [took, rest] = GENERATE(std::pair{2ms, 16ms}, std::pair{10ms, 30ms});
  report_slowly(claim_batch());
  let_commits_take(took);
  commit_once();
  server.hold(std::nullopt);
  server.pass(rest - 1ms);
  CHECK(total_of(total::completed) == 32);
  server.pass(1ms);
  CHECK(total_of(total::completed) == 32 + 32);
}

TEST_CASE_METHOD(busy_rig, "an arrival does not wait for a rest to end") {
  const auto reported = report_slowly(claim_batch());
  let_commits_take(2ms);
  commit_once();
  server.hold(std::nullopt);
  CHECK(submit("pr", push("A", 1)).code() == "ok");
  CHECK(total_of(total::completed) == 32 + 4);
  server.pass(100ms);
  CHECK(reported.get().size() == batch_size);
}

TEST_CASE_METHOD(busy_rig, "an arrival whose lineage is in a batch ends the rests") {
  report_slowly(claim_batch());
  let_commits_take(2ms);
  commit_once();
  server.hold(std::nullopt);
  CHECK(submit(std::to_string(batch_size - 1), comment("behind")).code() == "ok");
  CHECK(total_of(total::completed) == batch_size);
}

TEST_CASE_METHOD(busy_rig,
                 "however batches and arrivals mix, no arrival waits for a rest and all work is done") {
  std::mt19937 random{GENERATE(1U, 2U)};
  REQUIRE(finish(claim_batch(), outcome::release) == "pending");
  let_commits_take(1ms);
  constexpr int arrivals = 100;
  std::optional<awaited<grant>> claimed;
  for (int step = 0; step < 3 * arrivals; ++step) {
    if (claimed && claimed->answered() && !claimed->get().items.empty())
      report(claimed->get(), {{.reported = outcome::completed}});
    if (!claimed || claimed->answered()) claimed = ask({.max_items = 1 + random() % 50});
    if (step < arrivals)
      REQUIRE(submit(std::to_string(random() % 800), comment("new " + std::to_string(step))).code() == "ok");
    server.pass(duration{random() % 8});
  }
  CHECK(total_of(total::completed) == batch_size + arrivals);
}

TEST_CASE_METHOD(busy_rig, "no rest follows a batch when nothing is arriving") {
  const grant held = claim_batch();
  server.pass(100ms);
  let_commits_take(2ms);
  REQUIRE(finish(held, outcome::release) == "pending");
  const duration before = server.elapsed();
  CHECK(claim(batch_size).items.size() == batch_size);
  CHECK(server.elapsed() - before == 2ms);
}

TEST_CASE_METHOD(busy_rig, "a large claim gets its turn although every commit has an arrival") {
  REQUIRE(finish(claim_batch(), outcome::release) == "pending");
  server.hold(store_actor::writer);
  const auto claimed = ask({.max_items = 40});
  int commits = 0;
  for (; !claimed.answered() && commits < 20; ++commits) {
    submit(std::nullopt, comment("more " + std::to_string(commits)));
    commit_once();
  }
  CHECK(claimed.get().items.size() == 40);
  CHECK(commits == 10);
}

}  // namespace headway::test
