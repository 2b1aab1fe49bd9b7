#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "store/model/item.hpp"

namespace headway {

/// When a claim should visit a lineage. It may be too early, which costs a visit, but never too late.
struct next_visit {
  time_point due;          ///< From then on it has an item that is ready or covered.
  time_point ready_at;     ///< From then on it has an item that is ready.
  serial place = 0;        ///< Breaks ties by arrival.
  time_point as_of;        ///< A clock that reads less than this has gone back, and `due` means nothing.
  bool debounced = false;  ///< `due` rests on a setting, which a restart may have changed.

  std::optional<time_point> waits_since;  ///< Its place in the queue, if that is not `ready_at`.
  duration priority{};
  std::string group;
  std::int64_t waiting = 0;  ///< Items, if it has a group.
  std::string lock;          ///< What a claim must reserve before it visits.

  friend bool operator==(const next_visit&, const next_visit&) = default;
};

/// The greatest tuple ever enqueued for a key.
struct fence {
  review_tuple tuple;
  std::optional<item_id> item;  ///< Its item, which may have been removed since.
  bool published = false;
  bool skipped = false;  ///< A worker has retired it.

  friend bool operator==(const fence&, const fence&) = default;
};

/// The last replaceable or closing item that a lineage handed out. The mark keeps it.
struct latest_run {
  serial arrival = 0;
  bool forced = false;
  bool completed = false;
  std::optional<time_point> passed_at;  ///< For a repeat, when the run that it repeats did.

  friend bool operator==(const latest_run&, const latest_run&) = default;
};

/// Which of several items of one version the forge has named as the pull request's present state.
struct settled_tie {
  item_id winner;
  serial asked_at = 0;  ///< It says nothing about what arrives after this.

  friend bool operator==(const settled_tie&, const settled_tie&) = default;
};

/// Whose results supersede each other, within a lineage, and the key that they have for that.
struct result_key {
  std::string source;
  std::string work;
  std::int64_t number = 0;
  std::string repository;  ///< In lower case. A lineage has one of these for each name of its repository.
  std::string subject;
  lineage_key spelled;  ///< What the three above make. No other lineage has it.
  lineage_key key;      ///< The same, or what it was under the repository's first name.

  friend bool operator==(const result_key&, const result_key&) = default;
};

/// What the store keeps about a lineage beside its items.
struct lineage_record {
  serial stamp = 0;           ///< New with each change, and the precondition of the next.
  std::int64_t retained = 0;  ///< Items that have not been removed.
  std::int64_t live = 0;
  time_point active_at;
  time_point free_since;  ///< When its last lease ended.
  std::optional<next_visit> next;

  std::optional<time_point> burst_began_at;  ///< The first replaceable arrival that still debounces.
  time_point burst_last_at;
  std::optional<item_id> reviewing;  ///< The item that holds the latest lease revision.

  std::optional<fence> greatest;
  std::optional<latest_run> last_run;
  std::string completed_head;  ///< Formats 1 and 2 kept one for all work.
  std::optional<settled_tie> settled;
  std::vector<std::string> ignored_heads;  ///< The latest whose pushes a rule kept out of the lane.
  std::vector<std::string> allowed_heads;  ///< Of a fork. The one that was allowed last is at the end.
  std::string group;                       ///< That of the latest arrival that had one.
  std::int64_t waiting = 0;  ///< Items. Format 1 did not count them, so it is right once they are loaded.
  bool has_priorities = false;
  bool has_subject = false;                        ///< So its fence is forgotten, as a mark is.
  std::optional<std::int64_t> published_revision;  ///< That of the publication that completed last.
  /// By work, the head of the replaceable item that passed last, unless a close did since. The latest is
  /// last.
  std::vector<std::pair<std::string, std::string>> completed_heads;
  std::optional<std::string> push_work;  ///< That of the latest push, or until one comes of the opening.
  std::vector<result_key> result_keys;   ///< The latest is last.

  friend bool operator==(const lineage_record&, const lineage_record&) = default;
};

/// All that the rules need to know about a lineage.
struct stored_lineage {
  std::optional<lineage_record> record;
  std::vector<item_ptr> held;  ///< Its live items and its mark.
  int unreadable = 0;          ///< Records that were damaged, and are left out.
  bool partial = false;        ///< Only both ends of it were asked for.
};

/// As much of a lineage as goes to another lane in one step: first what it holds, and then the rest.
struct leaving_lineage {
  std::optional<lineage_record> record;
  std::vector<item_ptr> held;
  std::vector<item_ptr> others;
  bool leased = false;
  bool has_more = false;    ///< Further items may follow.
  bool has_damage = false;  ///< Some cannot be read, and stay.

  /// Those whose delivery ids the other lane knows, each with the item that it has for that, if it has one.
  std::map<item_id, item_ptr> twins;
};

}  // namespace headway
