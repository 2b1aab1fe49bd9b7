#include "actors/startup/recovery.hpp"

#include <algorithm>
#include <set>

#include <spdlog/spdlog.h>

#include "actors/lineage/outbox.hpp"
#include "store/view.hpp"

namespace headway::actors {
namespace {

constexpr std::size_t ready_rows_per_read = 10'000;

void recover_ready(store::view& stored, const lane_name& lane, time_point now, ready_queue& into) {
  for (std::optional<std::string> from = ""; from;) {
    auto [found, next] = stored.ready(lane, *from, ready_rows_per_read);
    for (auto& [key, visit] : found) {
      if (visit.debounced) visit.due = std::min(visit.due, now);
      into.update(key, visit, now);
    }
    from = std::move(next);
  }
}

void recover_leases(store::view& stored, const lane_policy& lane, std::vector<msg::leased_item>& into) {
  std::set<lineage_key> keys;
  for (const item_ptr& each : stored.leased(lane.name)) keys.insert(each->key);
  for (const lineage_key& key : keys)
    std::ranges::move(holding_of({lane, key, stored.lineage(lane.name, key)}).items,
                      std::back_inserter(into));
}

}  // namespace

recovered recover(const context& shared) {
  recovered out;
  store::view stored{*shared.store};
  for (const auto& [name, record] : stored.lanes()) {
    if (const lane_policy* policy = shared.policy_of(name)) {
      out.lanes[name].paused = record.paused;
      recover_ready(stored, name, shared.now(), *out.lanes[name].ready);
      recover_leases(stored, *policy, out.leased);
    } else if (record.depth != lane_record{}.depth) {
      spdlog::warn("lane {} is not configured, so its items are kept but neither handed out nor removed",
                   name.value);
    }
  }
  return out;
}

}  // namespace headway::actors
