// All that can be asked of a lineage.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "actors/rules/core/inquiry.hpp"
#include "store/model/change.hpp"

namespace headway::rules {

/// Adds an item to a coalescing lineage.
struct enqueue {
  item_facts facts;
  packed_body body;
  duration delay{};
  bool reopens_completed = false;               ///< Its sender only resends when somebody asks it to.
  std::optional<store::delivery_record> known;  ///< Set once the store has said that it is a redelivery.
};

/// Remembers a head whose push a rule has ignored, so that nobody takes it for one that was missed.
struct note_ignored {
  std::string head;
};

/// Adds the result of a review to a publication lineage.
struct publish {
  item_facts facts;
  packed_body body;
  review_tuple tuple;
  producer made_by;
  std::string legacy_key;
  std::optional<store::delivery_record> known;
};

/// A row of an older queue.
struct imported_row {
  std::string legacy_key;  ///< In its one spelling, by which a second import knows it.
  item_facts facts;
  std::optional<packed_body> body;
  std::optional<review_tuple> tuple;
  producer made_by;
  item_state state = item_state::pending;
  int attempts = 0;
  std::string error;
  std::optional<time_point> received_at;
  lease_token lease;  ///< With `expires_in`, for a row that is `processing`.
  duration expires_in{};
  std::optional<serial> arrival;  ///< Drawn beforehand, to keep the order of lines across lineages.
};

struct import_rows {
  std::vector<imported_row> rows;
};

/// What the forge says about a pull request, where a source has `verify_head`.
struct head_check {
  bool failed = false;             ///< Nothing may be superseded.
  std::string live_head;           ///< An item with this head is kept. Empty if the pull request is not open.
  std::optional<serial> asked_at;  ///< It says nothing about later arrivals. By default there are none.
  std::optional<time_point> updated;  ///< When the pull request last changed, as far as the API has heard.

  [[nodiscard]] bool has(std::string_view head) const {
    return !head.empty() && same_commit(head, live_head);
  }
};

/// Retires what need not run, and hands out the next item if that is ready.
struct claim {
  lease_terms lease;  ///< Its times are filled in.
  std::optional<head_check> checked;
  std::string group;  ///< In which the lease is to count.
  bool skips_strangers = false;
  std::vector<finding> findings;  ///< About the item whose turn it is.
  std::string lock;               ///< Reserved for this visit. An item that has another stays.

  /// Null if that has not been asked yet.
  [[nodiscard]] const finding* answer_to(const question& open) const {
    const auto found = std::ranges::find_if(findings, [&open](const finding& each) {
      return each.asked.kind == open.kind && each.asked.about->id == open.about->id &&
             each.asked.who == open.who;
    });
    return found == findings.end() ? nullptr : &*found;
  }
};

/// The result that a report carries. What it leaves out is as the claim gave it.
struct reported_result {
  lane_name lane;
  std::string payload;
  std::optional<std::string> subject;
  std::optional<std::string> repository;
  std::optional<std::int64_t> number;
};

struct report {
  lease_token token;
  item_id id;
  outcome reported = outcome::completed;
  std::string error;
  std::optional<duration> retry_in;         ///< The worker's wish.
  std::optional<duration> next_attempt_in;  ///< The budget's verdict; nothing if it is used up.
  std::optional<head_check> checked;
  bool singly = false;  ///< For the receipt.
  std::optional<reported_result> result;
  progress said;
  verdict found = verdict::passed;
  std::optional<skip_reason> skipped_for;
};

/// What a heartbeat says of a leased item.
struct note_progress {
  lease_token token;
  item_id id;
  progress said;
};

struct expire {
  lease_token token;
  item_id id;
  bool attempts_remain = false;
  bool may_still_run = false;  ///< Its grace is not over, and its worker has not reported.
  progress said;               ///< By a report that came too late.
};

/// An operator's actions.
struct retry {
  item_id id;
  bool force = false;
  std::optional<item_state> only_from;
  bool now = false;        ///< A waiting item is taken too, and no delay or debounce holds it.
  bool automatic = false;  ///< It is the head reconciler that asks.
};

struct park {
  item_id id;
};

struct cancel {
  item_id id;
  bool running = false;  ///< A leased item is taken too.
};

/// The most items that one decision retries, cancels or moves. A longer lineage takes several, oldest first.
inline constexpr std::size_t max_together = 4096;

BOOST_DEFINE_ENUM_CLASS(bulk_action, retry, cancel)

/// Changes those of the items that are still in the state, and allow it, all at once. So no claim finds a
/// barrier without its push, or a head without what covers it.
struct act_on_all {
  bulk_action action = bulk_action::retry;
  item_state state = item_state::failed;
  std::vector<item_id> ids;
};

/// Takes in the lineage that has the same key in another lane of the same kind, unless that has a lease.
struct take_over {
  lane_name from;
  std::size_t taken = 0;  ///< Unfinished items, by the steps so far.
};

struct set_fence {
  review_tuple tuple;
};

struct reconcile {
  std::size_t limit = 0;
};

/// Removes those of the items that still have been finished since `ended_before`.
struct remove_items {
  std::vector<item_id> ids;
  time_point ended_before;
};

/// Forgets the mark, if nothing has happened since `active_before`.
struct forget {
  time_point active_before;
};

/// Goes on with clearing the mark where an earlier decision had to stop.
struct tidy {};

using command =
    std::variant<enqueue, note_ignored, publish, import_rows, claim, report, note_progress, expire, retry,
                 park, cancel, act_on_all, take_over, set_fence, reconcile, remove_items, forget, tidy>;

[[nodiscard]] inline bool is_arrival(const command& asked) {
  return std::holds_alternative<enqueue>(asked) || std::holds_alternative<publish>(asked);
}

BOOST_DEFINE_ENUM_CLASS(enqueue_status, queued, duplicate, reopened, deduplicated, superseded)

/// What becomes of the payload that a publication brings.
BOOST_DEFINE_ENUM_CLASS(artifact_fate, dropped, kept, standing_by)

struct answer {
  lane_name lane;
  lineage_key key;
  std::optional<item_id> id;  ///< Of the item concerned, which may have been removed.
  item_ptr item;              ///< As the command left it, if it changed one.
  enqueue_status status = enqueue_status::queued;
  std::optional<review_tuple> fence;
  std::size_t changed = 0;  ///< How many items were imported, retired, acted on or moved.
  artifact_fate artifact = artifact_fate::dropped;
  std::optional<question> open;  ///< Nothing is decided: find that out, and ask again.
  std::string needs_lock;        ///< For want of which a claim got nothing.
  item_ptr untrusted;            ///< What this step of a claim has skipped as that.
};

}  // namespace headway::rules
