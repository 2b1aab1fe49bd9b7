#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>

#include "actors/observer.hpp"
#include "tests/actors/harness/stage.hpp"
#include "tests/actors/simulation/checker/accounts.hpp"
#include "tests/actors/simulation/checker/handover_watch.hpp"
#include "tests/actors/simulation/checker/lease_watch.hpp"
#include "tests/actors/simulation/checker/limit_watch.hpp"
#include "tests/actors/simulation/checker/lock_watch.hpp"
#include "tests/actors/simulation/checker/model.hpp"

namespace headway::sim {

using address = std::pair<lane_name, lineage_key>;

/// What the body of an item must be, so that a lost or a mixed-up one shows.
[[nodiscard]] inline std::string body_for(const item_facts& facts, const std::optional<producer>& made_by) {
  return made_by ? made_by->run_id : facts.delivery_id;
}

/// Follows every commit, request and answer of a run, and holds them against the promises. It takes
/// the engine's word for what was committed only until the next `audit`, which reads the store.
class checker {
public:
  checker(findings& out, const test::stage& server)
      : leases{out, server}, handovers{out}, out_{out}, server_{server} {}

  // From the engine.
  void committed(const store::lineage_change& change);
  void failed_open(const lane_name& lane) { failing_open_.insert(lane); }

  // From the world.
  void sent(const address& to, const rules::command& asked);
  void answered(const address& to, const rules::command& asked, const result<rules::answer>& answer);
  void set_surely_paused(const lane_name& lane, bool paused) { paused_[lane] = paused; }
  void clock_was_set();
  [[nodiscard]] bool is_steady() const { return steady_; }

  // audit.cpp
  void audit(store::backend& disk);
  /// Runs what `headway check` does.
  void check_is_sound(store::backend& disk);

  /// Learns what a commit did that was written although it failed.
  void catch_up(store::backend& disk);

  /// For when no fault is at work and the actors have dealt with everything.
  void at_rest(const supervisor_reading& supervisor);

  /// Likewise, for a lane in which a claim is waiting.
  void check_nothing_may_run(const lane_name& lane, const lane_record& stored);
  /// For when no item is live any more.
  void drained();

  /// For when `retention` and `remember` have passed as well.
  void check_nothing_is_left(store::backend& disk);

  [[nodiscard]] const std::map<address, lineage_model>& lineages() const { return lineages_; }

  lease_watch leases;
  handover_watch handovers;

private:
  lineage_model& model_of(const address& of);
  [[nodiscard]] limit_watch::lineage_list lineages_in(const lane_name& lane) const;
  void follow_change(const store::lineage_change& change, bool ends_move);
  void follow_item(lineage_model& lineage, const lineage_model& found, const store::item_change& change);
  void check_item(lineage_model& lineage, const store::item_change& change);
  void check_move(const lineage_model& lineage, const item& before, const item& after);
  void check_still_leased(const item& before, const item& after);
  void check_hand_out(const lineage_model& lineage, const item& before, const item& after);
  void check_lease_end(const lineage_model& lineage, const item& before, const item& after);
  void check_acknowledged(const address& to, const rules::publish& asked, const rules::answer& answer);
  void forget(lineage_model& lineage);
  void learn(lineage_model& lineage, const item& now);
  [[nodiscard]] bool has_passed(duration span, time_point since) const;
  [[nodiscard]] bool may_wait_for_lock(const lineage_model& lineage) const;
  void check_result_key(const lineage_model& lineage, const item& claimed);

  // moves.cpp
  void follow_move(const store::lineage_change& left, const store::lineage_change& taken);
  void check_moved_item(const lineage_model& from, const store::item_change& change);
  void check_twin(const item& retired);

  findings& out_;
  const test::stage& server_;
  std::map<address, lineage_model> lineages_;
  accounts accounts_;
  limit_watch limits_;
  lock_watch locks_{out_};
  std::optional<store::lineage_change> departure_;  ///< Until the change that takes it in.

  struct identity {
    item_facts facts;
    std::optional<review_tuple> tuple;
  };
  std::map<item_id, identity> ever_stored_;
  std::set<std::pair<lane_name, std::string>> deliveries_;  ///< Of the items that have not been removed.
  std::set<std::string> legacy_keys_;
  std::set<item_id> operated_on_;
  std::map<lane_name, bool> paused_;
  std::set<lane_name> failing_open_;  ///< Since the actors were last at rest.
  bool steady_ = true;                ///< The system's clock has never been set.
};

}  // namespace headway::sim
