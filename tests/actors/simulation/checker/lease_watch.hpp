#pragma once

#include <map>
#include <optional>
#include <vector>

#include "actors/requests.hpp"
#include "store/model/policy.hpp"
#include "tests/actors/harness/stage.hpp"
#include "tests/actors/simulation/checker/findings.hpp"

namespace headway::sim {

/// Holds the promises about leases: each lasts as long as it was granted and no longer, and only
/// its holder's timely report changes its items.
///
/// A request takes effect at some moment between its sending and its answer, so a deadline is only
/// known to lie between two bounds.
class lease_watch {
public:
  lease_watch(findings& out, const test::stage& server) : out_{out}, server_{server} {}

  // What was committed.
  void begun(const item& leased, const lane_policy& policy);
  void ending(const item& leased);
  void expired(const item& leased);
  void ended(const item& leased, const item& after);

  // What workers send and hear.
  void claim_sent(const claim_request& asked);
  void granted(const claim_request& asked, const grant& got);
  void report_sent(const finish_request& asked);
  void report_answered(const finish_request& asked, const std::vector<member_result>& results);

  struct heartbeat_ticket {
    lease_token token;
    duration sent_at;
    bool too_late = false;
  };
  [[nodiscard]] heartbeat_ticket heartbeat_sent(const lease_token& token);
  void heartbeat_answered(const heartbeat_ticket& sent, const result<heartbeat_reply>& answer);

  /// No actor has a message left. A lineage that is troubled may still owe word of an imported lease.
  void all_heard(bool untroubled);
  void restarted();

  /// The report of all of a lease that is surely over soonest, and how long that takes.
  [[nodiscard]] std::optional<std::pair<finish_request, duration>> next_to_end() const;

  /// From now on nothing is certain about `max_runtime`, which is measured by the system's clock.
  void clock_was_set() { steady_ = false; }

private:
  struct member {
    item leased;
    std::optional<receipt> ended;
  };

  struct lease {
    std::map<item_id, member> members;
    std::vector<member_report> timely_reports;
    std::vector<member_report> all_reports;  ///< Each says that a run has ended.
    const lane_policy* policy = nullptr;
    lease_terms terms;
    time_point last_proposed;  ///< A batch begins between this and `terms.since`, its first proposal.
    duration began{};
    duration lasts_until{};           ///< At least.
    std::optional<duration> over_by;  ///< Nothing while a renewal may be on its way.

    bool had_cancellation = false;  ///< So a heartbeat may not have renewed it.
  };

  [[nodiscard]] bool surely_over(const lease& it) const;
  /// That long ago, or longer.
  [[nodiscard]] bool may_have_expired(const lease& it, duration ago = {}) const;
  [[nodiscard]] static bool is_held(const lease& it);

  findings& out_;
  const test::stage& server_;
  std::map<lease_token, lease> leases_;
  std::map<lease_token, lease*> open_;  ///< Those that have an unfinished member.
  bool steady_ = true;
};

}  // namespace headway::sim
