#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <unordered_map>
#include <vector>

#include "actors/lane/lineage_pool.hpp"
#include "actors/lane/locks.hpp"
#include "actors/rules/turns/turn_queue.hpp"
#include "actors/runtime/context.hpp"
#include "actors/runtime/timing.hpp"

namespace headway::actors {

/// Serves a lane's claims. A claim visits the lineages that are due until its batch is full, and
/// their proposals then commit as one transaction. It decides nothing about an item.
class lane_claims {
public:
  lane_claims(lane_actor::pointer self, const context& shared, const lane_entry& lane, lineage_pool& lineages,
              rules::turn_queue& ready, bool paused);

  void add(msg::claim asked);
  void hear(msg::proposal said);
  void note_untrusted(const item_ptr& skipped);
  void set_paused(const msg::set_paused& asked);
  void hold(const msg::hold& asked);
  void override_group(const msg::override_group& asked);

  /// Goes on without a lineage that has declined or died. After a failure it is not visited for a while.
  void pass_over(const lineage_key& key, bool troubled);

  /// Returns a lineage's proposal, if its claim is still waiting for other lineages.
  void give_back(const lineage_key& key);

  /// Lets waiting claims have what has become due, and tells the supervisor who waits for a lock.
  void serve_waiting();

  /// Answers the claims whose wait is over.
  void end_waits();

  [[nodiscard]] std::size_t waiting() const { return waiting_.size(); }
  [[nodiscard]] std::optional<time_point> last_claim_at() const;
  [[nodiscard]] std::optional<duration> next_timer() const;

private:
  struct offer {
    msg::proposal proposed;
    lineage_actor by;
  };

  struct open_claim {
    msg::claim request;
    long_poll wait;
    lease_terms lease;   ///< Its position is that of the next visit.
    bool plain = false;  ///< The store had no room to supersede, so this try supersedes nothing.
    bool has_waited = false;
    bool has_conflicted = false;
    std::size_t unanswered_visits = 0;
    std::vector<offer> offers;
    std::vector<item_ptr> untrusted;
  };
  using claim_list = std::list<open_claim>;
  using claim_ref = claim_list::iterator;

  void save(store::transaction changes, std::function<void(const store::commit_result&)> then);
  void gather(claim_ref claim);
  void visit(claim_ref claim, rules::turn_queue::turn taken, const lease_terms& lease);
  void reserve_and_visit(claim_ref claim, const rules::turn_queue::turn& taken);
  void keep_waiting(claim_ref claim);
  void choose_batch(open_claim& claim);
  void commit(claim_ref claim);
  void conclude(claim_ref claim, const store::commit_result& written);
  void let_go(const offer& of, msg::verdict_kind verdict);
  void end(claim_list& from, claim_ref claim, result<std::vector<item_ptr>> items);
  [[nodiscard]] bool paused() const { return paused_ || pauses_in_flight_ > 0 || !lane_.policy().configured; }

  lane_actor::pointer self_;
  const context& shared_;
  const lane_entry& lane_;
  lineage_pool& lineages_;
  rules::turn_queue& turns_;
  lane_locks locks_;

  claim_list waiting_;  ///< The longest waiting first.
  claim_list active_;
  std::unordered_map<lineage_key, claim_ref> visitors_;  ///< Until the claim's commit has been sent.
  alarm alarm_;
  bool paused_;
  int pauses_in_flight_ = 0;
  std::optional<time_point> last_claim_at_;
};

}  // namespace headway::actors
