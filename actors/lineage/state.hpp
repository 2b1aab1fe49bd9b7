#pragma once

#include <list>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "actors/lineage/actor.hpp"
#include "actors/lineage/outbox.hpp"
#include "actors/rules/decide.hpp"

namespace headway::actors {

/// What is inside a lineage actor. It takes its jobs in order, and each goes the same way:
///
///     load ─▶ recall ─▶ ask the forge ─▶ decide ─▶ write or propose ─▶ adopt ─▶ answer
///
/// Every stage is skipped unless it is needed. One that has to wait sets `doing_`, and calls `resume`
/// when it is done. A job that is not committed may stay first, and then starts again.
/// A claim also starts again if its decision leaves a question open.
/// Only the forge keeps no other job waiting: its job joins the queue again with the answer.
class lineage_state {
public:
  lineage_state(lineage_actor::pointer self, context_ptr shared, const lane_entry& lane, lineage_key key);

  void start(lineage_start how);
  void take(job&& added);
  void hear(const msg::forge_answer& said);
  void hear(const msg::verdict& said);

  /// A pause is over.
  void wake();

  [[nodiscard]] lineage_reading read() const;

private:
  // actor.cpp: the queue, and all that comes before a decision.
  void resume();
  void step();
  void await_earlier_writes();
  [[nodiscard]] bool knows_enough(const rules::lineage& state, const job& to_decide) const;
  void load(bool is_long = false);
  void load_failed(refusal why);
  void recall(const rules::needs& wanted);
  void finish_job(result<rules::answer> decided);
  void drop_job();
  void flush() { outbox_.flush(state_, jobs_.empty() && !in_doubt_); }

  // inquiry.cpp: what must be found out for a decision.
  /// Sets the job aside until the forge answers. False if that need not be asked.
  [[nodiscard]] bool verify_head();
  void inquire(const rules::question& asked);
  void look_in_store(const rules::question& asked);
  [[nodiscard]] serial set_aside();

  // commit.cpp: from a decision to its commit.
  void decide();
  [[nodiscard]] result<rules::decision> decide_on(const rules::lineage& state, const rules::command& asked);
  void add_queued_arrivals();
  void write();
  void took_over(const rules::decision& step);
  void propose(rules::decision&& made);
  void adopt(rules::decision&& made);
  void not_committed(const store::commit_result& failed);
  void redeliver(const store::delivery_record& known);
  void pass_on(const lineage_key& to, std::optional<lineage_key> sent_to);
  void doubt_state();

  [[nodiscard]] const lane_policy& policy() const { return lane_.policy(); }

  lineage_actor::pointer self_;
  context_ptr shared_;
  const lane_entry& lane_;
  lineage_key key_;
  outbox outbox_;

  std::optional<rules::lineage> state_;  ///< As committed; nothing while it has to be loaded.
  int unreadable_ = 0;
  std::set<lineage_key>
      taken_;  ///< Result keys of others. They are looked up only once a commit was refused.

  /// The store may have what the lane and the supervisor have not heard of, so the lineage must be
  /// loaded even if nobody asks anything of it.
  bool in_doubt_ = false;
  bool will_wake_ = false;

  lineage_activity doing_ = lineage_activity::idle;
  std::list<job> jobs_;
  std::map<serial, job> with_forge_;  ///< By when the forge was asked.
  /// For the first job. It is never older than `state_`, whose stamp vouches for both.
  std::optional<rules::recalled> recalled_;
  std::vector<rules::decision> in_flight_;  ///< For the first jobs, one each.
};

}  // namespace headway::actors
