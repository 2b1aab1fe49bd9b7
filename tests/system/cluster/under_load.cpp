// Three nodes, senders and workers that use any of them, and one fault after another.
#include <atomic>
#include <csignal>
#include <mutex>
#include <random>
#include <set>
#include <sstream>
#include <thread>

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "tests/system/cluster/nodes.hpp"

namespace headway::test {
namespace {

/// It stands for a load balancer that checks no health: a request may meet a dead or a frozen node.
class cluster_traffic {
public:
  explicit cluster_traffic(const nodes& cluster) : cluster_{cluster} {
    for (int n = 0; n < 4; ++n)
      senders_.emplace_back([this, n](const std::stop_token& stop) { send(n, stop); });
    for (int n = 0; n < 4; ++n)
      workers_.emplace_back([this, n](const std::stop_token& stop) { work(n, stop); });
  }

  void await_progress() const {
    until([this, sent = sent_ + 40, worked = worked_ + 10] { return sent_ >= sent && worked_ >= worked; });
  }

  /// Returns the delivery ids that were acknowledged.
  std::set<std::string> stop_sending() {
    senders_.clear();
    return acknowledged_;
  }

  /// Returns all that no worker should ever have seen.
  std::vector<std::string> stop_working() {
    workers_.clear();
    return violations_;
  }

private:
  /// Nothing if the node is dead or says 503.
  std::optional<reply> ask_any(std::mt19937& random, const std::function<reply(const server&)>& ask) const {
    try {
      if (reply answer = ask(cluster_.all[random() % cluster_.all.size()]); answer.status != 503)
        return answer;
    } catch (const std::runtime_error&) {
      std::this_thread::sleep_for(duration{5});
    }
    return std::nullopt;
  }

  /// Like GitHub, it never sends a delivery twice.
  void send(int sender, const std::stop_token& stop) {
    std::mt19937 random(sender);
    for (int n = 0; !stop.stop_requested(); ++n) {
      const std::string id = fmt::format("{}-{}", sender, n);
      const pull_request event{.head = id, .second = n, .number = sender * 10 + n % 2};
      const auto answer =
          ask_any(random, [&](const server& to) { return to.hook(event.json(), "pull_request", id); });
      if (!answer || answer->status != 202) continue;
      const std::scoped_lock lock{mutex_};
      acknowledged_.insert(id);
      ++sent_;
    }
  }

  void work(int worker, const std::stop_token& stop) {
    std::mt19937 random(100 + worker);
    const auto insist = [&](const std::string& path, const std::string& body) {
      std::optional<reply> answer;
      while (!answer && !stop.stop_requested())
        answer =
            ask_any(random, [&](const server& to) { return to.post("/v1/lanes/webhooks/" + path, body); });
      return answer;
    };
    for (int n = 0; !stop.stop_requested(); ++n) {
      // No lease expires during the test, so a second one in a lineage can only be a fault.
      const auto claimed =
          insist("claim",
                 fmt::format(R"({{"worker": "w{}", "claim_id": "{}", "lease_ms": 3600000, "wait_ms": 100}})",
                             worker, n));
      const std::string key = claimed ? claimed->text("/items/0/key") : "";
      if (key.empty()) continue;
      const std::string lease = "leases/" + claimed->text("/lease");
      note_lease(key, true);
      expect_ok(insist(lease + "/heartbeat", "{}"));
      note_lease(key, false);
      expect_ok(insist(lease + "/finish", R"({"outcome": "completed"})"));
      ++worked_;
    }
  }

  void note_lease(const std::string& key, bool begins) {
    const std::scoped_lock lock{mutex_};
    if (!begins)
      leased_.erase(key);
    else if (!leased_.insert(key).second)
      violations_.push_back("two leases in " + key);
  }

  void expect_ok(const std::optional<reply>& answer) {
    const std::scoped_lock lock{mutex_};
    if (answer && answer->status != 200) violations_.push_back(answer->body);
  }

  const nodes& cluster_;
  std::atomic<int> sent_ = 0;
  std::atomic<int> worked_ = 0;
  std::mutex mutex_;
  std::set<std::string> acknowledged_;
  std::set<std::string> leased_;
  std::vector<std::string> violations_;
  std::vector<std::jthread> senders_;
  std::vector<std::jthread> workers_;
};

}  // namespace

TEST_CASE("no acknowledged delivery is lost and no lineage has two leases, whatever fails") {
  postgres database;
  nodes three{3, database};
  cluster_traffic load{three};
  load.await_progress();

  server& killed = three.with_role("active");
  killed.kill();
  load.await_progress();
  killed.restart();

  const server& frozen = three.with_role("active");
  const std::string epoch = sql(three.url, "select epoch from headway.claim");
  frozen.process().signal(SIGSTOP);
  until([&] { return sql(three.url, "select epoch from headway.claim") != epoch; });
  const server& awake = &frozen == &three.all.front() ? three.all.back() : three.all.front();
  CHECK(awake.hook(pull_request{.number = 99}.json()).status == 202);
  frozen.process().signal(SIGCONT);
  load.await_progress();

  database.stop();
  database.start();
  load.await_progress();

  server& upgraded = three.with_role("active");
  CHECK(upgraded.stop() == 0);
  load.await_progress();

  std::set<std::string> missing = load.stop_sending();
  const std::string unfinished =
      "select count(*) from headway.items where state not in ('completed', 'superseded')";
  until([&] { return sql(three.url, unfinished) == "0"; });
  const std::vector<std::string> violations = load.stop_working();
  CAPTURE(violations);
  CHECK(violations.empty());

  std::istringstream stored{sql(three.url, "select delivery_id from headway.items")};
  int items = 0;
  for (std::string id; stored >> id; ++items) missing.erase(id);
  CAPTURE(missing);
  CHECK(missing.empty());
  CHECK(sql(three.url, "select count(*) from headway.items where attempts > 1") == "0");
  CHECK(sql(three.url,
            "select distinct state from headway.items where id in"
            " (select max(id) from headway.items group by key)") == "completed");
  const reply lane = three.with_role("active").get("/v1/lanes/webhooks");
  CHECK(lane.number("/totals/queued") == items);
  CHECK(lane.number("/depth/completed") + lane.number("/depth/superseded") == items);
}

}  // namespace headway::test
