#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "actors/runtime/context.hpp"
#include "actors/runtime/timing.hpp"

namespace headway::actors {

/// What makes a claim the same claim: its lane, its worker and its claim id.
using claim_identity = std::tuple<lane_name, std::string, std::string>;

using lease_id = std::pair<lane_name, lease_token>;

struct lease {
  /// The order in which members were handed out.
  using place = std::pair<std::int64_t, item_id>;

  struct member {
    item_ptr item;
    bool stale = false;
    bool told = false;  ///< A heartbeat has said that it is stale.
    bool closed = false;
  };

  struct listener {
    long_poll wait;
    reply<heartbeat_reply> answer;
  };

  [[nodiscard]] lease_id id() const { return {lane, terms.token}; }
  [[nodiscard]] bool expired() const { return free_at.has_value(); }

  /// Updates a member from what its lineage has reported.
  void update(const msg::leased_item& held);

  [[nodiscard]] std::vector<item_ptr> items() const;
  /// At least those that the reports may be about. An imported lease can have any number of members.
  [[nodiscard]] std::vector<item_ptr> items_for(const std::vector<member_report>& reports);

  lane_name lane;
  lease_terms terms;
  steady_time deadline;                       ///< Once it has expired, when its lineages are told again.
  steady_time limit;                          ///< Set by `max_runtime`.
  std::optional<steady_time> free_at;         ///< Once it has expired, when its grace is over.
  std::map<place, member> members;            ///< The unfinished ones.
  std::multimap<std::string, place> by_name;  ///< Made when it is needed, and may have those that are gone.
  std::vector<listener> listeners;
};

/// The leases that have unfinished members. A member stays until its lineage says that it is gone,
/// since only a commit ends it.
class lease_table {
public:
  /// Adds an item to the lease whose token it bears, unless it is there. A new lease runs for `period`.
  lease& enter(const item_ptr& held, steady_time now, duration period, duration runtime_left);

  /// Removes the lineage's items that are not in `still`, and returns the leases that it had.
  std::vector<lease*> drop_others(const msg::holding& still);
  void erase(const lease& empty);

  void set_deadline(lease& of, steady_time to);

  [[nodiscard]] lease* find(const lease_id& id);
  [[nodiscard]] lease* find(const claim_identity& claim);

  /// The soonest first.
  [[nodiscard]] const std::set<std::pair<steady_time, lease_id>>& by_deadline() const { return deadlines_; }

private:
  std::map<lease_id, lease> leases_;
  std::set<std::pair<steady_time, lease_id>> deadlines_;
  std::map<claim_identity, lease_token> by_claim_;
  std::map<std::pair<lane_name, lineage_key>, std::set<std::pair<lease_token, lease::place>>> by_lineage_;
};

}  // namespace headway::actors
