#include "actors/lane/locks.hpp"

#include <algorithm>
#include <utility>

#include <caf/typed_event_based_actor.hpp>

#include "actors/rules/core/clock.hpp"

namespace headway::actors {
namespace {

/// How long workers take to find a server that has started.
constexpr duration workers_return = std::chrono::seconds{2};

}  // namespace

lane_locks::lane_locks(lane_actor::pointer self, const context& shared, const lane_entry& lane,
                       rules::turn_queue& turns)
    : self_{self}, shared_{shared}, lane_{lane}, turns_{turns}, started_at_{shared.now()} {}

void lane_locks::reserve(const rules::turn_queue::turn& taken, std::function<void(bool)> then) {
  self_
      ->request(shared_.supervisor, caf::infinite,
                msg::reserve_lock{taken.lock, lane_.policy().name, *taken.place})
      .then(
          [this, key = taken.key, lock = taken.lock, then = std::move(then)](msg::lock_answer said) {
            if (said.granted) reserved_.emplace(key, lock);
            then(said.granted);
          },
          [](const caf::error&) { /* The engine is stopping. */ });
}

void lane_locks::release(const lineage_key& key, bool leased) {
  if (reserved_.empty()) return;
  auto found = reserved_.extract(key);
  if (!found) return;
  // The claim at hand may have the next in line, and must not end for want of the supervisor's call.
  if (!leased) turns_.open_line(found.mapped());
  self_->send(shared_.supervisor, msg::unreserve_lock{std::move(found.mapped())});
}

/// A lock is kept for a lane whose workers are busy, or they might never find it free. It is not kept for
/// one whose workers are gone.
std::optional<time_point> lane_locks::tell(const attendance& lane) {
  const time_point now = shared_.now();
  const bool runs = turns_.running() > 0;
  if (std::exchange(was_running_, runs) || runs) ran_until_ = now;

  time_point attended_until = started_at_ <= now ? started_at_ + workers_return : now;
  for (const std::optional<time_point>& seen : {lane.last_claim_at, ran_until_})
    if (seen && !rules::clock_went_back(*seen, now))
      attended_until = std::max(attended_until, *seen + rules::worker_silence);
  const bool attended = !lane.paused && now < attended_until;

  if (rules::named_bids bids = turns_.take_bids(attended, now); !bids.empty())
    self_->send(shared_.supervisor, msg::lock_bids{lane_.policy().name, std::move(bids)});
  if (!attended || !turns_.has_lines()) return std::nullopt;
  return std::min(attended_until, turns_.next_change(now).value_or(attended_until));
}

}  // namespace headway::actors
