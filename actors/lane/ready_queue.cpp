#include "actors/lane/ready_queue.hpp"

#include <algorithm>
#include <utility>

namespace headway::actors {
namespace {

/// The most lineages to skip, which only have items to supersede, when looking for the oldest ready one.
constexpr std::size_t max_passed_over = 1000;

}  // namespace

template <class Edit>
void ready_queue::edit(const lineage_key& key, Edit change) {
  const auto found = entries_.try_emplace(key).first;
  entry& it = found->second;
  if (it.next && !it.taken) queue_.erase(&*found);
  change(it);
  if (it.taken) return;
  if (it.next)
    queue_.insert(&*found);
  else
    entries_.erase(found);
}

void ready_queue::update(const lineage_key& key, std::optional<next_visit> next, time_point now) {
  follow_clock(now);
  if (next && next->as_of > now) next->due = std::min(next->due, now);
  // Most arrivals leave the next visit as it was.
  if (const auto known = entries_.find(key); known != entries_.end() && known->second.next == next) return;
  edit(key, [&](entry& it) { it.next = next; });
}

/// After the clock has been set back, only the lineages themselves know what they still wait for.
void ready_queue::follow_clock(time_point now) {
  if (std::exchange(latest_, now) <= now) return;
  queue_.clear();
  for (auto& each : entries_) {
    if (auto& next = each.second.next) next->due = std::min(next->due, now);
    if (!each.second.taken) queue_.insert(&each);
  }
}

bool ready_queue::has_due(time_point now) {
  follow_clock(now);
  return !queue_.empty() && *next_due() <= now;
}

std::optional<lineage_key> ready_queue::take_due(time_point now) {
  if (!has_due(now)) return std::nullopt;
  auto* first = queue_.extract(queue_.begin()).value();
  first->second.taken = true;
  return first->first;
}

void ready_queue::put_back(const lineage_key& key, time_point not_before) {
  edit(key, [&](entry& it) {
    it.taken = false;
    if (it.next) it.next->due = std::max(it.next->due, not_before);
  });
}

std::optional<time_point> ready_queue::next_due() const {
  if (queue_.empty()) return std::nullopt;
  return (*queue_.begin())->second.next->due;
}

std::optional<time_point> ready_queue::oldest_ready(time_point now) const {
  std::optional<time_point> oldest;
  std::size_t seen = 0;
  for (const auto* each : queue_) {
    const next_visit& next = *each->second.next;
    // A lineage is due no later than it is ready, so none further on has been ready for longer.
    if (next.due > oldest.value_or(now) || next.due == oldest || ++seen > max_passed_over) break;
    if (next.ready_at <= oldest.value_or(now)) oldest = next.ready_at;
  }
  return oldest;
}

}  // namespace headway::actors
