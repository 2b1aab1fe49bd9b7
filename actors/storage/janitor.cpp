#include "actors/storage/janitor.hpp"

#include <map>
#include <utility>

#include <caf/send.hpp>

#include "actors/runtime/fatal.hpp"
#include "actors/storage/reader.hpp"
#include "actors/storage/writer.hpp"

namespace headway::actors {
namespace {

constexpr duration sweep_interval = std::chrono::seconds{2};
constexpr std::size_t max_removals_per_pass = 512;

/// How far a sweep of a lane has got in each index; nothing once it is through. A sweep moves on past
/// what could not be removed, so that a damaged record holds nothing up.
struct sweep_position {
  std::optional<std::string> items{""};
  std::optional<std::string> marks{""};
  std::optional<std::string> aliases{""};

  bool through() const { return !items && !marks && !aliases; }
};

struct pass {
  std::vector<std::pair<lineage_key, rules::command>> commands;
  store::transaction aliases;
  sweep_position next{{}, {}, {}};
};

pass plan_pass(store::view& stored, const lane_policy& lane, time_point now, const sweep_position& from) {
  pass out;
  const time_point ended_before = now - lane.retention;
  if (from.items) {
    auto [found, next] = stored.ended_before(lane.name, ended_before, *from.items, max_removals_per_pass);
    std::map<lineage_key, std::vector<item_id>> by_key;
    for (const store::ended_item& each : found) by_key[each.key].push_back(each.id);
    for (auto& [key, ids] : by_key)
      out.commands.emplace_back(key, rules::remove_items{std::move(ids), ended_before});
    out.next.items = std::move(next);
  }
  if (from.marks) {
    auto [found, next] =
        stored.dormant_before(lane.name, now - lane.remember, *from.marks, max_removals_per_pass);
    for (lineage_key& key : found)
      out.commands.emplace_back(std::move(key), rules::forget{now - lane.remember});
    out.next.marks = std::move(next);
  }
  if (from.aliases) {
    auto [found, next] = stored.aliases_before(lane.name, ended_before, *from.aliases, max_removals_per_pass);
    for (store::delivery_alias& each : found)
      out.aliases.emplace_back(store::alias_removal{lane.name, std::move(each)});
    out.next.aliases = std::move(next);
  }
  return out;
}

/// Has one pass under way at a time, and a tick starts the next.
class janitor {
public:
  janitor(janitor_actor::pointer self, context_ptr shared) : self_{self}, shared_{std::move(shared)} {
    self_->delayed_send(self_, sweep_interval, msg::tick{});
  }

  void go_on() {
    if (position_.through()) {
      position_ = {};
      ++lane_;
    }
    const lane_directory::listing& lanes = shared_->lanes.all();
    // Nobody knows the retention of a lane that is not configured.
    while (lane_ < lanes.size() && !lanes[lane_]->policy().configured) ++lane_;
    if (lane_ == lanes.size()) {
      lane_ = 0;
      position_ = {};
      self_->delayed_send(self_, sweep_interval, msg::tick{});
      return;
    }
    const lane_policy* lane = &lanes[lane_]->policy();
    const auto look = [lane, now = shared_->now(), from = position_](store::view& stored) {
      return plan_pass(stored, *lane, now, from);
    };
    read_then(self_, shared_->reader, look,
              [this, lane](result<pass> planned) { run(*lane, std::move(planned).value_or(pass{})); });
  }

private:
  /// What fails is found again by the next sweep.
  void run(const lane_policy& lane, pass planned) {
    position_ = std::move(planned.next);
    auto replies = fan_in<rules::answer>(
        planned.commands.size() + 1,
        [self = janitor_actor{self_}](const auto&) { caf::anon_send(self, msg::tick{}); });
    for (std::size_t n = 0; n < planned.commands.size(); ++n) {
      auto& [key, command] = planned.commands[n];
      self_->send(shared_->lanes.at(lane.name),
                  msg::submit{std::move(key), std::move(command), std::move(replies[n])});
    }
    if (planned.aliases.empty())
      replies.back()({});
    else
      commit_then(self_, *shared_, std::move(planned.aliases),
                  [done = replies.back()](const auto&) { done({}); });
  }

  janitor_actor::pointer self_;
  context_ptr shared_;
  std::size_t lane_ = 0;
  sweep_position position_;
};

}  // namespace

janitor_actor::behavior_type janitor_behavior(janitor_actor::pointer self, context_ptr shared) {
  abort_if_it_throws(self);
  const auto state = std::make_shared<janitor>(self, std::move(shared));
  return {[state](msg::tick) { state->go_on(); }};
}

}  // namespace headway::actors
