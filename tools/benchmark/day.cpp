#include "tools/benchmark/day.hpp"

#include <algorithm>
#include <chrono>
#include <map>
#include <random>
#include <vector>

#include <boost/json/value.hpp>

#include "actors/rules/decide.hpp"
#include "tools/benchmark/load.hpp"

namespace headway::benchmark {
namespace {

using std::chrono::seconds;

constexpr int pull_requests = 60;
constexpr int bursts = 150;
constexpr seconds working_day = std::chrono::hours{9};
constexpr double mean_pushes_per_burst = 3;
constexpr double mean_seconds_between_pushes = 45;
constexpr std::size_t day_workers = 4;
constexpr seconds run_time = std::chrono::minutes{4};

struct day_push {
  time_point at;
  int number = 0;
  bool ends_burst = false;
};

std::vector<day_push> pushes_of_a_day(std::uint64_t seed) {
  std::mt19937_64 random{seed};
  std::geometric_distribution further_pushes{1 / mean_pushes_per_burst};
  std::exponential_distribution gap{1 / mean_seconds_between_pushes};
  std::vector<day_push> pushes;
  for (int burst = 0; burst < bursts; ++burst) {
    day_push push{time_point{seconds{random() % working_day.count()}},
                  static_cast<int>(random() % pull_requests)};
    for (int left = further_pushes(random); left >= 0; --left) {
      push.ends_burst = left == 0;
      pushes.push_back(push);
      push.at += seconds{1 + static_cast<int>(gap(random))};
    }
  }
  std::ranges::stable_sort(pushes, {}, &day_push::at);
  return pushes;
}

/// One lane, a second at a time. Plain items make it a first-in first-out queue.
class day_replay {
public:
  day_replay(const std::vector<day_push>& pushes, item_role role) : pushes_{pushes}, role_{role} {}

  boost::json::object run() {
    for (; arrived_ < std::ssize(pushes_) || !running_.empty(); now_ += seconds{1}) {
      for (; arrived_ < std::ssize(pushes_) && pushes_[arrived_].at <= now_; ++arrived_) arrive();
      std::erase_if(running_, [&](const item_ptr& x) { return finish_if_done(*x); });
      while (running_.size() < day_workers && claim()) ++runs_;
    }
    boost::json::object out{{"runs", runs_}};
    add_percentiles(out, waits_);
    return out;
  }

private:
  item_ptr apply(int number, const rules::command& asked) {
    rules::lineage& state = lineages_.try_emplace(number, policy_, lineage_key{}).first->second;
    rules::decision made = rules::decide(state, asked, {now_, ++serial_}).value();
    state = std::move(made.next);
    return made.reply.item;
  }

  void arrive() {
    const int number = pushes_[arrived_].number;
    apply(number, rules::enqueue{.facts = {.role = role_, .number = number, .version = arrived_}});
    if (pushes_[arrived_].ends_burst) awaited_.emplace(number, arrived_);
  }

  bool claim() {
    std::map<std::pair<time_point, serial>, int> due;
    for (const auto& [number, state] : lineages_)
      if (const auto& next = state.record().next) due[{next->due, next->place}] = number;
    if (due.empty()) return false;
    running_.push_back(apply(due.begin()->second, rules::claim{}));
    return true;
  }

  /// A run gives the result for its own push, and makes any earlier one's moot.
  bool finish_if_done(const item& x) {
    if (x.changed_at + run_time > now_) return false;
    const auto number = static_cast<int>(*x.facts.number);
    apply(number, rules::report{.id = x.id});
    std::erase_if(awaited_, [&](const auto& each) {
      const bool answered = each.first == number && each.second <= std::get<std::int64_t>(*x.facts.version);
      if (answered) waits_.push_back(std::chrono::duration<double>{now_ - pushes_[each.second].at}.count());
      return answered;
    });
    return true;
  }

  const std::vector<day_push>& pushes_;
  item_role role_;
  lane_policy policy_;
  std::map<int, rules::lineage> lineages_;
  std::multimap<int, std::int64_t> awaited_;  ///< The bursts' last pushes that have no result yet.
  std::vector<item_ptr> running_;
  std::vector<double> waits_;
  time_point now_;
  serial serial_ = 0;
  std::int64_t arrived_ = 0;
  int runs_ = 0;
};

}  // namespace

boost::json::object replay_day(std::uint64_t seed) {
  const std::vector<day_push> pushes = pushes_of_a_day(seed);
  return {{"pushes", pushes.size()},
          {"headway", day_replay{pushes, item_role::replaceable}.run()},
          {"fifo", day_replay{pushes, item_role::plain}.run()}};
}

}  // namespace headway::benchmark
