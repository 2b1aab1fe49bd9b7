#include "actors/rules/turns/lock_table.hpp"

#include <algorithm>

namespace headway::rules {

/// Calls the lanes that wait, if the lock is free, and forgets a lock that nobody wants.
void lock_table::offer(entry_map::iterator lock) {
  entry& it = lock->second;
  if (it.reserved || !it.runs.empty()) return;
  for (const lane_name& lane : std::exchange(it.to_call, {})) calls_.emplace_back(lane, lock->first);
  if (it.bids.empty()) locks_.erase(lock);
}

void lock_table::bid(const std::string& lock, const lane_name& lane, lock_bid made) {
  const auto found = locks_.try_emplace(lock).first;
  auto& bids = found->second.bids;
  const bool moves = bids[lane].first != made.first;
  if (made.waiting > 0)
    bids[lane] = std::move(made);
  else
    bids.erase(lane);
  // A lane that is called bids again, so a bid that leaves the order as it is must call nobody.
  if (moves || bids.empty()) offer(found);
}

bool lock_table::reserve(const std::string& lock, const lane_name& lane, const lock_place& place) {
  entry& it = locks_[lock];
  it.to_call.insert(lane);
  const auto goes_before = [&](const auto& each) {
    return each.first != lane && each.second.first && *each.second.first < place;
  };
  if (it.reserved || !it.runs.empty() || std::ranges::any_of(it.bids, goes_before)) return false;
  it.reserved = true;
  return true;
}

void lock_table::unreserve(const std::string& lock) {
  const auto found = locks_.find(lock);
  found->second.reserved = false;
  offer(found);
}

void lock_table::begin_run(const item_ptr& leased) {
  if (runs_[leased->lane].try_emplace(leased->key, leased).second)
    locks_[leased->facts.lock].runs.push_back(leased);
}

item_ptr lock_table::run_of(const lane_name& lane, const lineage_key& key) const {
  const auto in_lane = runs_.find(lane);
  if (in_lane == runs_.end()) return nullptr;
  const auto found = in_lane->second.find(key);
  return found == in_lane->second.end() ? nullptr : found->second;
}

void lock_table::end_run(const item& ended, bool wants_it_again) {
  const auto found = locks_.find(ended.facts.lock);
  entry& it = found->second;
  if (wants_it_again) {
    it.bids[ended.lane].first = {time_point::min(), 0, ended.key};
    it.to_call.insert(ended.lane);
  }
  std::erase(it.runs, runs_.at(ended.lane).extract(ended.key).mapped());
  offer(found);
}

lock_reading lock_table::read(const std::string& lock) const {
  lock_reading out{lock};
  const auto found = locks_.find(lock);
  if (found == locks_.end()) return out;
  if (!found->second.runs.empty()) out.holder = found->second.runs.front();
  const lock_place* earliest = nullptr;
  for (const auto& [lane, each] : found->second.bids) {
    if (!each.first || (earliest != nullptr && *earliest < *each.first)) continue;
    earliest = &*each.first;
    out.first = {lane, earliest->key};
  }
  return out;
}

std::map<lane_name, std::int64_t> lock_table::locked_out() const {
  std::map<lane_name, std::int64_t> counts;
  for (const auto& in_lane : runs_)
    for (const auto& [key, holder] : in_lane.second)
      for (const auto& [lane, each] : locks_.at(holder->facts.lock).bids) counts[lane] += each.waiting;
  return counts;
}

}  // namespace headway::rules
