// Why an item has or has not run, in a sentence. It asks the rules' own queries, so that it cannot
// disagree with what a claim would do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "actors/rules/coalescing/covering.hpp"
#include "actors/rules/core/lineage.hpp"
#include "actors/rules/turns/limiter.hpp"
#include "actors/rules/turns/lock_table.hpp"

namespace headway::rules {

// clang-format off
BOOST_DEFINE_ENUM_CLASS(explanation_code,
  // What a waiting item waits for. The first that applies is given.
  not_configured, covered, paused, lease, earlier_item, retry_delay, deferred, debounce, forge_away, held, max_running, rate, locked, bot_away, next_claim, busy_workers, no_worker,
  // Where any other item stands.
  running, stale, cancelling, expiring, parked, completed, failed, superseded, skipped, untrusted,
  // Why an item was not superseded, or ran out of its turn.
  forced, live_head, barrier, incomparable, tied, several_refs, unreadable, reopened, overtaken, after_close, unseen)
// clang-format on

struct explanation {
  explanation_code code;
  std::string text;
  std::optional<item_id> other;     ///< The text names it as `item ID`.
  std::optional<time_point> until;  ///< When the wait ends, if that is known.
};

/// The bot that a lane forwards to cannot be reached.
struct outage {
  std::string cause;
  time_point since;
  time_point next_try;
};

/// What the lineage cannot know about its lane.
struct lane_situation {
  time_point now;
  bool paused = false;
  std::size_t waiting_claims = 0;
  std::int64_t running = 0;  ///< Items that are `processing`.
  std::optional<time_point> last_claim;
  std::optional<outage> away;
  std::optional<blockage> blocked;   ///< The limit that the lineage's group, or the lane, is at.
  std::optional<lock_reading> lock;  ///< That of `explainer::lock_at_turn`.
  std::function<bool(const lane_name&)> may_name = [](const lane_name&) { return true; };
  bool partly_known = false;  ///< The lineage lacks the items in its middle.
};

/// A commit hash as git abbreviates it; any other head as it is.
[[nodiscard]] std::string short_head(std::string_view head);

class explainer {
public:
  /// `neighbours` are further items of the lineage, finished ones too, which may be named.
  explainer(lineage state, std::vector<item_ptr> neighbours, lane_situation lane);

  /// What the item waits for, or what became of it.
  [[nodiscard]] explanation why(const item_ptr& x) const;

  /// Why the item was not superseded, if one of the neighbours makes that a question.
  [[nodiscard]] std::optional<explanation> why_kept(const item_ptr& x) const;
  /// The newest push or publication among the neighbours that nothing has overtaken, which is what people
  /// ask about. They must come latest first. Null if there is none.
  [[nodiscard]] item_ptr the_one_that_counts() const;

  /// The lock of the item that goes next, or an empty name.
  [[nodiscard]] std::string lock_at_turn() const;

private:
  explanation why_in_state(const item_ptr& x) const;
  explanation why_waiting(const item_ptr& x) const;
  explanation why_not_ready(const item& x) const;
  explanation why_limited(const blockage& by) const;
  std::optional<explanation> why_locked(const item& x) const;
  explanation why_unclaimed(const item& x) const;
  explanation why_running(const item_ptr& x) const;
  std::optional<explanation> why_among_rivals(const item_ptr& x) const;
  std::optional<explanation> why_beside(const item& x, const item& y, recency& order) const;

  /// `item 42 (c3f09ab)`, with the head if it is known.
  std::string name(item_id id) const;
  /// `by item 42 (c3f09ab), which has a newer version`
  std::string grounds(std::optional<item_id> successor, supersede_reason reason) const;

  lineage state_;
  lineage swept_;  ///< As the next claim will leave it, before it hands anything out.
  lineage whole_;  ///< With the neighbours, whose commits the mark may have forgotten.
  std::vector<item_ptr> neighbours_;
  lane_situation lane_;
};

}  // namespace headway::rules
