// What the actors say about themselves when they are inspected.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "actors/observer.hpp"
#include "actors/rules/core/lineage.hpp"
#include "actors/rules/turns/turn_queue.hpp"

namespace headway {

struct vitals {
  std::size_t mailbox = 0;  ///< Messages and requests that it has not dealt with yet.
  std::uint64_t handled = 0;
  std::uint64_t restarts = 0;
  duration idle{};
};

/// A running lineage actor as its lane sees it, which takes no message to the lineage.
struct lineage_vitals {
  lineage_key key;
  vitals actor;
  std::size_t items = 0;  ///< In memory.
  bool leased = false;
};

/// `key` sorts up, the others down.
BOOST_DEFINE_ENUM_CLASS(lineage_sort, key, mailbox, handled, restarts, idle, items)

/// The greater goes first.
[[nodiscard]] inline std::int64_t weight_of(const vitals& actor, std::size_t items, lineage_sort by) {
  const per<lineage_sort, std::uint64_t> weights{{0, actor.mailbox, actor.handled, actor.restarts,
                                                  static_cast<std::uint64_t>(actor.idle.count()), items}};
  return static_cast<std::int64_t>(weights[by]);
}

struct lineage_query {
  std::optional<lineage_key> key;
  lineage_sort sort = lineage_sort::key;
  std::size_t limit = 0;  ///< How many of the first to list.
};

struct lane_reading {
  vitals actor;  ///< Its `restarts` are those of all its lineages.
  std::size_t running_lineages = 0;
  std::size_t lineages_with_work = 0;  ///< That have a waiting item and no lease, running or not.
  std::optional<duration> oldest_ready;
  std::size_t waiting_claims = 0;
  std::optional<time_point> last_claim_at;  ///< When a worker last asked or was waiting, since the start.
  std::vector<lineage_vitals> lineages;
  std::optional<duration> next_timer;      ///< Until a claim that is waiting gets work that is delayed.
  std::optional<rules::blockage> blocked;  ///< For the lineage that the query names.
};

BOOST_DEFINE_ENUM_CLASS(group_sort, name, waiting, oldest)

struct group_query {
  std::int64_t waiting_in_lane = 0;  ///< Those that no named group has are in the group without a name.
  group_sort sort = group_sort::name;
  std::string from;  ///< In the order of names, the first to list.
  std::size_t skip = 0;
  std::size_t limit = 0;
};

struct group_reading {
  std::string name;
  std::int64_t waiting = 0;
  std::int64_t running = 0;
  duration oldest_ready{};
  limits in_force;
  limits overrides;
  std::optional<rules::blockage> blocked;
};

struct groups_reading {
  std::vector<group_reading> groups;
  per<limit_kind, std::int64_t> limited;  ///< Waiting items, by the limit that their group or the lane is at.
  std::optional<rules::blockage> lane_blocked;
};

BOOST_DEFINE_ENUM_CLASS(lineage_activity, idle, reading, writing, asking_forge, proposing, resting)

struct lineage_reading {
  lineage_activity activity = lineage_activity::idle;
  std::size_t queued = 0;
  std::optional<rules::lineage> state;  ///< Nothing until it is loaded.
};

/// Its members' records have the lease's token, which must not be shown.
struct lease_reading {
  lane_name lane;
  duration expires_in{};
  duration runtime_left{};
  bool expired = false;  ///< Its lineages are being told, or its grace is not over.
  std::vector<item_ptr> members;
  std::vector<item_id> stale;
};

struct lease_query {
  std::size_t limit = 0;
  std::optional<std::vector<lane_name>> lanes;  ///< All, if not given.
  std::string lock;                             ///< One to tell of.
};

struct supervisor_reading {
  vitals actor;
  std::size_t lease_count = 0;
  std::vector<lease_reading> leases;  ///< Those that expire soonest.
  rules::lock_reading lock;
  std::map<lane_name, std::int64_t> locked_out;  ///< Items that wait for a lock which another holds.
};

struct writer_reading {
  vitals actor;
  std::uint64_t commits = 0;
  std::uint64_t decisions = 0;
  std::vector<commit_sample> recent;  ///< Oldest first.
};

}  // namespace headway
