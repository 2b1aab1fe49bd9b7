#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/model/facts.hpp"
#include "store/model/ids.hpp"
#include "store/model/lane.hpp"
#include "store/model/output.hpp"

namespace headway {

inline constexpr std::size_t max_history = 32;

/// What a worker reports.
BOOST_DEFINE_ENUM_CLASS(outcome, completed, retry, failed, superseded, release, park, skipped)

/// What a run that completed has found.
BOOST_DEFINE_ENUM_CLASS(verdict, passed, failed)

/// Why a worker had nothing to do.
BOOST_DEFINE_ENUM_CLASS(skip_reason, paths)

/// Why a leased item no longer goes by its report. Its run may still be winding down, so it keeps its lineage
/// taken until the report comes, or until the lease and its grace are over.
BOOST_DEFINE_ENUM_CLASS(lease_ending, none, cancelled, expired)

/// The rule under which an item was superseded.
BOOST_DEFINE_ENUM_CLASS(supersede_reason, newer_version, later_arrival, closed, same_head, commit_chain,
                        below_fence, duplicate, repeat, while_closed, later_stage, live_head, new_base)

/// Why an item's history has an entry.
BOOST_DEFINE_ENUM_CLASS(cause, arrived, imported, claimed, reported, expired, superseded, redelivered,
                        retried, forced, parked, cancelled, replaced, kept, reopened_after_close,
                        reopened_as_newest, tried_again, moved, awaited_forge, untrusted, lacked_lock,
                        restored, allowed)

/// The error of a cancelled item that had none.
inline constexpr std::string_view cancelled_error = "cancelled by an operator";

/// What kept an item from running for a stranger: its comment's author, its head, not knowing its head, or
/// for a close that no head was ever allowed.
BOOST_DEFINE_ENUM_CLASS(distrust, author, head, unknown_head, never_allowed)

/// Names one review of a pull request: a claim issues it, and a publication is identified by it.
struct review_tuple {
  std::int64_t lease_revision = 0;
  std::int64_t claim_generation = 0;

  friend auto operator<=>(const review_tuple&, const review_tuple&) = default;
};

/// The run that made a publication. The greater producer is the fresher one.
struct producer {
  std::string run_id = "0";  ///< Digits, with no leading zero.
  std::int64_t run_attempt = 1;

  friend bool operator==(const producer&, const producer&) = default;
  friend std::strong_ordering operator<=>(const producer& a, const producer& b) {
    if (const auto order = a.run_id.size() <=> b.run_id.size(); std::is_neq(order)) return order;
    if (const auto order = a.run_id <=> b.run_id; std::is_neq(order)) return order;
    return a.run_attempt <=> b.run_attempt;
  }
};

/// A payload and where it came from.
struct artifact {
  std::optional<body_id> body;  ///< No two items share one.
  std::int64_t size = 0;
  std::optional<producer> made_by;  ///< Of a publication.

  friend bool operator==(const artifact&, const artifact&) = default;
};

/// An item's part in a lease. A lease has no record of its own: it is the items that bear its token.
struct lease_terms {
  lease_token token;
  std::string worker;
  std::string claim_id;
  duration period{};        ///< What a heartbeat or a restart grants.
  duration first_period{};  ///< What an imported lease had left; otherwise the same.
  time_point since;
  time_point ready_at;        ///< From when the item could have been claimed.
  std::int64_t position = 0;  ///< In the batch.
  duration grace{};           ///< How long its worker may need to stop the run, once the lease is over.

  friend bool operator==(const lease_terms&, const lease_terms&) = default;
};

/// How an item's lease ended, kept so that repeating a report gets the same answer.
struct receipt {
  lease_token token;
  std::optional<outcome> reported;  ///< Nothing if it expired.
  item_state result = item_state::completed;
  bool singly = false;  ///< The report named this item, and was not one for all that were left.

  friend bool operator==(const receipt&, const receipt&) = default;
};

struct transition {
  time_point at;
  item_state state = item_state::pending;
  cause why = cause::arrived;
  std::string worker;
  std::string note;
  std::optional<item_id> by;  ///< The other item that caused it.

  friend bool operator==(const transition&, const transition&) = default;
};

/// Where the result that came with a report has gone.
struct result_address {
  lane_name lane;
  lineage_key key;

  friend bool operator==(const result_address&, const result_address&) = default;
};

/// How a run ended, which is remembered when its item is reopened. One that failed has the verdict `failed`.
struct past_run {
  verdict found = verdict::passed;
  time_point ended;

  friend bool operator==(const past_run&, const past_run&) = default;
};

/// One piece of work. A stored item is never changed in place: a decision makes a new record.
struct item {
  item_id id;
  lane_name lane;
  lineage_key key;
  item_facts facts;
  artifact payload;

  item_state state = item_state::pending;
  serial arrival = 0;  ///< Its place in the lineage.
  time_point received_at;
  time_point changed_at;                 ///< When it entered its state.
  std::optional<time_point> not_before;  ///< Only while it waits.
  int attempts = 0;
  std::string error;
  std::optional<lease_terms> lease;  ///< Exactly while it is `processing`.
  lease_ending ending = lease_ending::none;
  std::string claimed_in;  ///< The group in which its latest lease counts.
  std::optional<time_point>
      inherited_place;  ///< That of a waiting item which it superseded. Only while it waits.
  std::optional<item_id> superseded_by;
  std::optional<supersede_reason> reason;
  bool by_close = false;  ///< That is what superseded it, whatever the reason.

  bool ahead = false;              ///< Its version was over an hour ahead of the clock when it arrived.
  bool forced = false;             ///< Nothing covers it until its next attempt has ended.
  bool asked_for = false;          ///< Somebody has retried or redelivered it, so it is never a repeat.
  bool ever_completed = false;     ///< Or it was skipped in a coalescing lane, or was a repeat.
  bool delivery_per_lane = false;  ///< Format 1 knew a webhook's delivery id for its whole source.
  bool shares_delivery = false;    ///< It was moved to a lane where its delivery id leads to another item.
  bool removed = false;            ///< Past its retention: only the lineage's mark still has it.

  std::optional<review_tuple> issued;  ///< By its latest claim, in a coalescing lane.
  bool overtaken = false;              ///< A barrier, claimed after something that stands behind it.
  bool unseen = false;                 ///< A barrier, whose author may not have seen the run before it.
  bool after_close = false;  ///< A barrier or a `once` item, claimed for a pull request that was closed.
  std::string last_completed_head;        ///< The lineage's, at the item's latest claim.
  std::optional<review_tuple> publishes;  ///< Its identity, in a publication lane.
  std::optional<artifact> standby;        ///< A fresher one, which waits for the lease to end.
  std::int64_t absorbed = 0;              ///< Other deliveries of its tuple.
  std::string legacy_key;
  std::optional<std::string>
      result_subject;  ///< As its latest claim fixed it, if it is replaceable or closing.
  std::optional<result_address> result_in;  ///< Of its latest claim.
  verdict found = verdict::passed;          ///< While it is `done`.

  std::string url;                  ///< Of its result, as a worker gave it.
  std::vector<output_ref> outputs;  ///< Oldest first.
  bool has_printed = false;         ///< The last of those is its latest claim's.
  int second_chances = 0;           ///< How often the head reconciler has reopened it.

  std::optional<pull_code> learnt;  ///< What a comment did not tell, or the head that a fork's close runs on.
  bool allowed = false;             ///< An operator has forced it, so it runs whoever sent it.
  std::optional<distrust> untrusted;  ///< Why it was skipped.
  bool has_provenance =
      false;  ///< Its facts say whose code and words it has. Formats 1 and 2 kept none of that.
  bool by_stranger = false;  ///< A stranger's comment that ran in a lane with statuses, and must set none.

  bool with_status = false;   ///< Its lane kept statuses when it entered its state.
  bool joins_pushes = false;  ///< When it arrived, its work was that of its lineage's pushes.
  std::optional<skip_reason> skipped_for;
  std::optional<past_run> earlier_run;  ///< The latest that completed or failed before it was reopened.

  std::vector<receipt> receipts;    ///< The latest ones, oldest first.
  std::vector<transition> history;  ///< Likewise.

  bool waiting() const { return state == item_state::pending || state == item_state::retryable; }
  bool live() const { return waiting() || state == item_state::processing || state == item_state::parked; }

  /// Whether its lane knows its delivery id by it.
  bool holds_delivery() const { return !facts.delivery_id.empty() && !removed && !shares_delivery; }

  bool cancelled() const {
    return ending == lease_ending::cancelled ||
           (state == item_state::failed && !history.empty() &&
            (history.back().why == cause::cancelled || history.back().why == cause::moved));
  }
  /// The one that its worker is given.
  const std::string& head() const { return learnt ? learnt->head : facts.head; }
  /// Nothing for a comment that does not tell, until that has been learnt.
  std::optional<bool> in_fork() const {
    if (learnt) return learnt->fork_of.has_value();
    return facts.origin == head_origin::untold ? std::nullopt
                                               : std::optional{facts.origin == head_origin::fork};
  }
  /// A repeat counts as completed.
  bool done() const { return state == item_state::completed || reason == supersede_reason::repeat; }

  friend bool operator==(const item&, const item&) = default;
};

using item_ptr = std::shared_ptr<const item>;

}  // namespace headway
