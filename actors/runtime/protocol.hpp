// Each actor's protocol, as a type, and the messages in it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/replies_to.hpp>
#include <caf/typed_actor.hpp>

#include "actors/inspection.hpp"
#include "actors/reply.hpp"
#include "actors/requests.hpp"
#include "actors/rules/core/commands.hpp"
#include "store/model/policy.hpp"

namespace headway::store {
class view;
}

namespace headway::actors::msg {

/// Found by argument for the types of this namespace alone. They never leave the process, so CAF
/// need not know how to serialise them.
template <class T>
void stays_in_process(const T&);

/// A time has come, or a wait has been given up.
struct tick {};

template <class Reading, class Query = std::monostate>
struct inspection {
  Query query;
  reply<Reading> answer;
};

// To the writer and the reader.

struct commit {
  std::vector<store::transaction> transactions;  ///< None, to wait for the commits ahead of it.
};

struct committed {
  std::vector<store::commit_result> results;
};

/// A commit for somebody who is no actor.
struct save {
  store::transaction changes;
  reply<void> answer;
};

struct read {
  std::function<void(store::view&)> run;
};

struct was_read {
  result<void> status;
};

// To a lineage, by way of its lane.

struct submit {
  lineage_key key;
  rules::command asked;
  reply<rules::answer> answer;
  bool new_lineage = false;            ///< There is nothing to load.
  std::optional<lineage_key> sent_to;  ///< Of a redelivery that one lineage passes to another.
  std::optional<handover_id> settles;  ///< To be erased with the decision.
  bool outdates = false;               ///< A move has changed the lineage in the store.
};

struct kill {
  lineage_key key;
};

struct forge_answer {
  serial asked_at = 0;
  std::variant<rules::head_check, rules::finding> word;
};

// A claim: the lane visits, each lineage proposes or declines, the lane commits and gives its verdict.

struct visit {
  rules::claim asked;
  /// The claim has had a conflict. An actor that learnt from that may have been stopped since, so this one
  /// looks too.
  bool outdates = false;
};

struct proposal {
  lineage_key key;
  item_ptr item;
  store::lineage_change change;
  bool supersedes = false;
};

/// Asks for a proposal back. It comes too late if the claim's commit has been sent.
struct withdrawal {
  lineage_key key;
};

/// Travels in a `settled`, so that the lane hears both before it may stop the lineage.
struct decline {
  bool troubled = false;  ///< Something failed, so the lineage should be given a moment.
};

enum class verdict_kind { committed, not_taken, out_of_date };

struct verdict {
  verdict_kind kind;
};

// From a lineage, before it answers anybody.

struct settled {
  lineage_key key;
  std::optional<rules::lineage_load> load;  ///< Nothing while it has to be loaded.
  std::size_t items = 0;
  std::uint64_t handled = 0;  ///< Submissions and visits that are over.
  bool idle = false;
  std::optional<decline> declined;
  std::vector<item_ptr> untrusted;  ///< Skipped by the visit at hand.
};

struct leased_item {
  item_ptr item;
  bool stale = false;
  bool closed = false;  ///< What covers it is a close.

  friend bool operator==(const leased_item&, const leased_item&) = default;
};

/// All the leased items of a lineage.
struct holding {
  lane_name lane;
  lineage_key key;
  std::vector<leased_item> items;
  std::string next_lock;  ///< Of the item that it would hand out next.
};

// To a lane.

struct claim {
  claim_request asked;
  reply<grant> answer;
};

struct configure {
  const lane_policy* policy = nullptr;
  reply<void> answer;
};

struct set_paused {
  bool paused = false;
  reply<void> answer;
};

/// It comes ahead of the report that asks for it, so that the slot which that frees is held already.
struct hold {
  std::optional<std::string> group;
  duration span{};
};

struct override_group {
  std::string name;
  overrides_edit edit;
  reply<void> answer;
};

// To the supervisor.

struct claim_ended {
  claim of;
  result<std::vector<item_ptr>> items;
  std::vector<item_ptr> untrusted;
};

struct heartbeat {
  heartbeat_request asked;
  reply<heartbeat_reply> answer;
  bool has_renewed = false;  ///< It comes to the supervisor again once what it says is stored.
};

/// A heartbeat's worker has stopped listening.
struct hung_up {
  lane_name lane;
  lease_token token;
};

struct finish {
  finish_request asked;
  reply<std::vector<member_result>> answer;
};

// Locks: a lane says who waits and reserves one for a visit, and the supervisor says when to ask again.

struct lock_bids {
  lane_name lane;
  rules::named_bids bids;
};

struct reserve_lock {
  std::string lock;
  lane_name lane;
  rules::lock_place place;
};

struct lock_answer {
  bool granted = false;
};

struct unreserve_lock {
  std::string lock;
};

struct lock_free {
  std::string lock;
};

// To the courier.

struct carry {
  std::vector<handover> committed;
};

struct carried {
  handover_id id;
  result<void> status;
};

/// Answered once the results that were reported for these items are in their lanes.
struct await_results {
  std::vector<item_id> of;
  reply<void> answer;
};

}  // namespace headway::actors::msg

template <class T>
  requires requires(const T& message) { stays_in_process(message); }
struct caf::allowed_unsafe_message_type<T> : std::true_type {};

namespace headway::actors {

using caf::reacts_to;
using caf::replies_to;

using inspect_writer = msg::inspection<writer_reading>;
using inspect_lineage = msg::inspection<lineage_reading, lineage_key>;
using inspect_lane = msg::inspection<lane_reading, lineage_query>;
using inspect_groups = msg::inspection<groups_reading, group_query>;
using inspect_supervisor = msg::inspection<supervisor_reading, lease_query>;

using writer_actor = caf::typed_actor<replies_to<msg::commit>::with<msg::committed>,  //
                                      reacts_to<msg::save>,                           //
                                      reacts_to<msg::tick>,                           //
                                      reacts_to<inspect_writer>>;

using reader_actor = caf::typed_actor<replies_to<msg::read>::with<msg::was_read>>;

using lineage_actor = caf::typed_actor<reacts_to<msg::submit>,        //
                                       reacts_to<msg::visit>,         //
                                       reacts_to<msg::verdict>,       //
                                       reacts_to<msg::forge_answer>,  //
                                       reacts_to<msg::tick>,          //
                                       reacts_to<inspect_lineage>>;

using lane_actor = caf::typed_actor<reacts_to<msg::submit>,          //
                                    reacts_to<msg::claim>,           //
                                    reacts_to<msg::proposal>,        //
                                    reacts_to<msg::withdrawal>,      //
                                    reacts_to<msg::settled>,         //
                                    reacts_to<msg::configure>,       //
                                    reacts_to<msg::set_paused>,      //
                                    reacts_to<msg::hold>,            //
                                    reacts_to<msg::override_group>,  //
                                    reacts_to<msg::lock_free>,       //
                                    reacts_to<inspect_groups>,       //
                                    reacts_to<msg::tick>,            //
                                    reacts_to<msg::kill>,            //
                                    reacts_to<inspect_lane>,         //
                                    reacts_to<inspect_lineage>>;

using supervisor_actor = caf::typed_actor<reacts_to<msg::claim>,                                  //
                                          reacts_to<msg::claim_ended>,                            //
                                          reacts_to<msg::heartbeat>,                              //
                                          reacts_to<msg::hung_up>,                                //
                                          reacts_to<msg::finish>,                                 //
                                          reacts_to<msg::holding>,                                //
                                          reacts_to<msg::lock_bids>,                              //
                                          replies_to<msg::reserve_lock>::with<msg::lock_answer>,  //
                                          reacts_to<msg::unreserve_lock>,                         //
                                          reacts_to<msg::tick>,                                   //
                                          reacts_to<inspect_supervisor>>;

using courier_actor = caf::typed_actor<reacts_to<msg::carry>,          //
                                       reacts_to<msg::carried>,        //
                                       reacts_to<msg::await_results>,  //
                                       reacts_to<msg::tick>>;

using janitor_actor = caf::typed_actor<reacts_to<msg::tick>>;

}  // namespace headway::actors
