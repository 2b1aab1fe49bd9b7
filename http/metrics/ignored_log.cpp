#include "http/metrics/ignored_log.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace headway::http {

void ignored_log::resume(store::view stored) {
  std::vector<ignored_webhook> all = stored.ignored_webhooks();
  const std::scoped_lock lock{mutex_};
  pushes_.clear();
  others_.clear();
  removals_.clear();
  saved_order_ = last_order_ = all.empty() ? 0 : all.back().order;
  for (ignored_webhook& each : all) keep(std::move(each));
}

void ignored_log::add(ignored_webhook trace) {
  const std::scoped_lock lock{mutex_};
  trace.order = ++last_order_;
  keep(std::move(trace));
}

void ignored_log::keep(ignored_webhook trace) {
  traces& its_like = trace.push ? pushes_ : others_;
  its_like.push_back(std::move(trace));
  if (its_like.size() > max_kept) drop_oldest(its_like);
}

void ignored_log::drop_oldest(traces& of) {
  if (of.front().order <= saved_order_) removals_.emplace_back(store::ignored_removal{of.front().order});
  of.pop_front();
}

store::transaction ignored_log::take_unsaved(time_point now) {
  const std::scoped_lock lock{mutex_};
  for (traces* each : {&pushes_, &others_})
    while (!each->empty() && each->front().at < now - max_age) drop_oldest(*each);
  store::transaction changes = std::exchange(removals_, {});
  for (const traces* each : {&pushes_, &others_})
    changes.insert(changes.end(), std::ranges::upper_bound(*each, saved_order_, {}, &ignored_webhook::order),
                   each->end());
  saved_order_ = last_order_;
  return changes;
}

std::vector<ignored_webhook> ignored_log::find(const std::function<bool(const ignored_webhook&)>& wanted,
                                               std::size_t limit) const {
  std::vector<ignored_webhook> found;
  const std::scoped_lock lock{mutex_};
  for (const traces* each : {&pushes_, &others_})
    std::ranges::copy(*each | std::views::reverse | std::views::filter(wanted) | std::views::take(limit),
                      std::back_inserter(found));
  std::ranges::sort(found, std::greater{}, &ignored_webhook::order);
  return found;
}

}  // namespace headway::http
