#include "http/recovery/deliveries.hpp"

#include <algorithm>

#include "store/base/log.hpp"

namespace headway::http {
namespace {

/// An attempt may enter the forge's log this long after its time.
constexpr duration log_delay = std::chrono::minutes{15};

}  // namespace

delivery_recovery::delivery_recovery(source from, std::string hook, forge_api& forge, queue_access& queue)
    : source_{std::move(from)},
      settings_{*source_.recovery},
      hook_{std::move(hook)},
      forge_{forge},
      queue_{queue} {}

task<pass_outcome> delivery_recovery::pass(time_point now, std::stop_token stop) {
  pass_outcome outcome;
  const auto note_trouble = [&](const std::string& about, const api_error& why) {
    outcome.error = fmt::format("cannot recover {}: {}", about, why.detail);
    if (!stop.stop_requested()) spdlog::warn("source {}: {}", source_.name, outcome.error);
  };
  if (!walk_) walk_ = {.began = now, .reached = now};
  if (const api_result<void> walked = co_await walk_on(now, stop); !walked) {
    note_trouble("the deliveries of " + hook_, walked.error());
    // The forge may no longer know the cursor.
    if (walked.error().cause == api_error::unusable) walk_.reset();
  }
  if (!walk_ || !walk_->ended) co_return outcome;

  std::vector<failed_delivery> found;
  for (auto& [id, each] : walk_->failed) found.push_back(std::move(each));
  std::ranges::sort(found, std::greater{}, &failed_delivery::order);
  const time_point began = std::exchange(walk_, std::nullopt)->began;
  for (failed_delivery& each : found) {
    const std::string id = each.attempt.delivery_id;
    api_result<bool> taken = co_await take(std::move(each.attempt), now, stop);
    if (!taken && taken.error().cause == api_error::gone) {
      spdlog::warn("source {}: delivery {} never arrived, and cannot be recovered: {}", source_.name, id,
                   taken.error().detail);
      ++outcome.unrecoverable;
      taken = false;
    }
    if (!taken) note_trouble("delivery " + id, taken.error());
    if (!taken && taken.error().cause != api_error::unusable) co_return outcome;
    if (taken) dealt_with_[id] = now;
    outcome.recovered += taken.value_or(false) ? 1 : 0;
  }
  // What could not be taken is found again by the next walk.
  if (outcome.error.empty()) covered_until_ = began;
  std::erase_if(dealt_with_, [&](const auto& each) { return each.second < now - settings_.lookback; });
  co_return outcome;
}

task<api_result<void>> delivery_recovery::walk_on(time_point now, std::stop_token stop) {
  walk& it = *walk_;
  for (int pages = 0; pages < settings_.max_pages && !it.ended; ++pages) {
    const page_query asked{.query = it.next, .abandoned = stop};
    auto page = co_await forge_.attempts(hook_, asked);
    if (!page) co_return std::unexpected{page.error()};
    for (delivery_attempt& each : page->rows) note(std::move(each), now);
    it.next = page->next;
    // What failed may be a redelivery of something that succeeded long before.
    const bool knows_all =
        std::ranges::all_of(it.failed, [](const auto& each) { return each.second.attempt.first; });
    it.ended = it.next.empty() || it.reached < now - settings_.lookback ||
               (knows_all && it.reached < covered_until_ - log_delay);
  }
  co_return api_result<void>{};
}

void delivery_recovery::note(delivery_attempt attempt, time_point now) {
  walk& it = *walk_;
  const std::string id = attempt.delivery_id;
  // An attempt without a time is no later than the one above it.
  it.reached = attempt.at.value_or(it.reached);
  if (attempt.succeeded) {
    it.failed.erase(id);
    if (!attempt.first) it.resent.insert(id);
  } else if (it.reached >= now - settings_.lookback && !it.resent.contains(id) && !dealt_with_.contains(id)) {
    it.failed[id] = {std::move(attempt), ++it.rows};
  }
}

/// False if there was nothing to do.
task<api_result<bool>> delivery_recovery::take(delivery_attempt attempt, time_point now,
                                               std::stop_token stop) {
  const std::string id = attempt.delivery_id;
  const auto known = co_await queue_.lanes_with(id);
  if (!known) co_return not_stored(known.error());
  if (std::ranges::includes(*known, source_.all_lanes())) co_return false;

  auto sent = co_await forge_.sent_in(hook_, std::move(attempt), std::move(stop));
  if (!sent) co_return std::unexpected{sent.error()};
  std::vector<delivery> made = deliveries_of(source_, std::move(*sent), now);
  if (made.empty()) co_return gone("its payload cannot be read");
  std::erase_if(made, [&](const delivery& each) { return each.ignored || known->contains(each.lane); });
  if (made.empty()) co_return false;
  if (const result<void> taken = co_await queue_.enqueue(std::move(made)); !taken)
    co_return not_stored(taken.error());
  spdlog::info("source {}: delivery {} never arrived, and has been fetched", source_.name, id);
  co_return true;
}

}  // namespace headway::http
