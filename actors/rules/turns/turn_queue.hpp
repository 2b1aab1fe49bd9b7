#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "actors/rules/core/lineage.hpp"
#include "actors/rules/turns/group.hpp"
#include "actors/rules/turns/lock_lines.hpp"

namespace headway::rules {

/// What a lane needs to know of a lineage.
struct lineage_load {
  std::optional<next_visit> next;
  std::string group;
  std::int64_t waiting = 0;
  std::int64_t leases = 0;
  std::string leased_in;
  std::optional<time_point> behind_since;  ///< Of the first item that waits behind those leases.
};

[[nodiscard]] lineage_load load_of(const lineage& state);

/// Chooses the lineage that a claim visits next, within the limits of the lane and its groups. Nothing in it
/// takes longer than the logarithm of their numbers, but for taking a group that is stopped out of the lines
/// for locks. A group with nothing to remember is dropped.
///
/// While one claim has taken a lineage, no other gets it, and it counts against the limits.
class turn_queue {
public:
  using group_map = std::map<std::string, turn_group, std::less<>>;

  struct turn {
    lineage_key key;
    std::string group;
    std::string lock;  ///< To be reserved before the visit. Its line is shut until `open_line`.
    std::optional<lock_place> place;  ///< With a lock.
  };

  /// The policy must outlive it.
  explicit turn_queue(const lane_policy& policy) : policy_{&policy}, lane_{policy.own_limits} {}

  /// Takes other limits. With another debounce, each delayed lineage is due for a visit, to say when it is.
  void configure(const lane_policy& policy, time_point now);

  void update(const lineage_key& key, const lineage_load& load, time_point now);

  [[nodiscard]] bool has_due(time_point now);
  [[nodiscard]] std::optional<turn> take(time_point now);
  /// Whether a pause or a hold has come since the lineage was taken.
  [[nodiscard]] bool is_stopped(const lineage_key& taken, time_point now) const;
  /// Ends a visit, with a lease or without. In the second case it is not due again before `not_before`.
  void hand_out(const lineage_key& key, time_point now);
  void put_back(const lineage_key& key, time_point now, time_point not_before = time_point::min());

  [[nodiscard]] bool has_lines() const { return !lines_.empty(); }
  void open_line(const std::string& lock) { lines_.open(lock); }
  /// What the supervisor has not been told of the lines. A lane on hold is not `attended`.
  [[nodiscard]] named_bids take_bids(bool attended, time_point now);

  /// When time alone may next make something due.
  [[nodiscard]] std::optional<time_point> next_change(time_point now) const;

  // Without a group, these are about the lane.
  void hold(const std::optional<std::string>& group, time_point until, time_point now);
  void restore(const named_limit_record& stored, time_point now);
  [[nodiscard]] limit_record record_of(const std::optional<std::string>& group) const;
  void end_holds(time_point now);

  /// The records that have changed since the last call, for the next commit. `keep_unsaved` takes them back.
  [[nodiscard]] std::vector<named_limit_record> take_unsaved();
  void keep_unsaved(const std::optional<std::string>& group) { unsaved_.insert(group); }

  // As of the last call that was told the time.
  [[nodiscard]] const group_map& groups() const { return groups_; }
  [[nodiscard]] std::optional<time_point> oldest_ready() const;
  [[nodiscard]] std::int64_t running() const { return lane_.running; }
  [[nodiscard]] std::size_t lineages_with_work() const { return with_work_; }

  [[nodiscard]] std::int64_t waiting_in_named_groups() const { return waiting_in_named_; }
  /// Those of them whose group is itself at a limit.
  [[nodiscard]] const per<limit_kind, std::int64_t>& limited_in_named_groups() const { return limited_; }

  [[nodiscard]] std::optional<blockage> blockage_of_lane(time_point now) const;
  [[nodiscard]] std::optional<blockage> blockage_of(const turn_group& group, time_point now) const;
  [[nodiscard]] const turn_group* group_of(const lineage_key& key) const;

private:
  [[nodiscard]] limits limits_for(const std::string& group) const;
  void make_delayed_due(time_point now);
  turn_group& group_named(const std::string& name);
  void edit_group(turn_group& group, time_point now, const auto& change);
  void list(queued_lineage& it, time_point now);
  void unlist(queued_lineage& it);
  void edit_lineage(queued_lineage& it, time_point now, const auto& change);
  void set_stopped(turn_group& group, bool stopped);
  void count_waiting(turn_group& group, std::int64_t more);
  void count_running(turn_group* group, std::int64_t more, time_point now);
  void advance(time_point now);
  void follow_clock_back(time_point now);

  const lane_policy* policy_;
  limiter lane_;
  std::unordered_map<lineage_key, queued_lineage> lineages_;
  group_map groups_;
  lock_lines lines_;
  std::set<std::pair<time_point, queued_lineage*>> delayed_;
  std::set<turn_group*, turn_group::by_turn> eligible_;    ///< With a ready lineage, and at no limit.
  std::set<std::pair<time_point, turn_group*>> sleeping_;  ///< By `look_again`.
  std::multiset<time_point> ready_since_;
  std::set<std::optional<std::string>> unsaved_;
  std::size_t with_work_ = 0;
  std::int64_t waiting_in_named_ = 0;
  per<limit_kind, std::int64_t> limited_;
  std::int64_t turns_ = 0;
  time_point latest_;  ///< That the clock has shown.
};

}  // namespace headway::rules
