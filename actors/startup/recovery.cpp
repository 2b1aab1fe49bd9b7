#include "actors/startup/recovery.hpp"

#include <algorithm>
#include <set>

#include <spdlog/spdlog.h>

#include "actors/lineage/outbox.hpp"
#include "store/view.hpp"

namespace headway::actors {
namespace {

constexpr std::size_t ready_rows_per_read = 10'000;

void recover_ready(store::view& stored, const lane_name& lane, time_point now, rules::turn_queue& into) {
  for (std::optional<std::string> from = ""; from;) {
    auto [found, next] = stored.ready(lane, *from, ready_rows_per_read);
    for (auto& [key, visit] : found) {
      if (visit.debounced) visit.due = std::min(visit.due, now);
      into.update(key, {visit, visit.group, visit.waiting}, now);
    }
    from = std::move(next);
  }
}

void recover_leases(store::view& stored, const lane_policy& lane, time_point now, rules::turn_queue& turns,
                    std::vector<msg::leased_item>& into) {
  std::set<lineage_key> keys;
  for (const item_ptr& each : stored.leased(lane.name)) keys.insert(each->key);
  for (const lineage_key& key : keys) {
    const rules::lineage state{lane, key, stored.lineage(lane.name, key)};
    turns.update(key, rules::load_of(state), now);
    std::ranges::move(holding_of(state).items, std::back_inserter(into));
  }
}

}  // namespace

recovered recover(const context& shared) {
  recovered out;
  store::view stored{*shared.store};
  for (const auto& [name, record] : stored.lanes()) {
    if (const lane_policy* policy = shared.policy_of(name)) {
      out.lanes[name].paused = record.paused;
      rules::turn_queue& turns = *(out.lanes[name].ready = std::make_shared<rules::turn_queue>(*policy));
      for (const named_limit_record& each : stored.limits_of(name)) turns.restore(each, shared.now());
      recover_ready(stored, name, shared.now(), turns);
      recover_leases(stored, *policy, shared.now(), turns, out.leased);
    } else if (record.depth != lane_record{}.depth) {
      spdlog::warn("lane {} is not configured, so its items are kept but neither handed out nor removed",
                   name.value);
    }
  }
  return out;
}

}  // namespace headway::actors
