#pragma once

#include <deque>
#include <string>
#include <vector>

#include "tests/actors/simulation/world/scene.hpp"

namespace headway::sim {

/// Workers that lose replies, repeat themselves, report late or never, and lie about being stale.
class workers {
public:
  /// A lease as its worker knows it.
  struct job {
    lane_name lane;
    lease_token token;
    std::vector<std::string> members;
  };

  /// Of all but the faultless one.
  static constexpr duration longest_wait = std::chrono::seconds{4};

  explicit workers(const scene& in) : in_{in} {}

  void claim();
  void heartbeat();
  void report();
  /// A worker reports at the very moment at which its lease has run out.
  void report_just_too_late();

  /// Ends the wait of a claim, as a worker does that hangs up.
  void hang_up();

  /// Takes on a lease of an older queue.
  void inherit(job held);

  /// Has a faultless worker wait for a batch in each lane that has none waiting, and complete it.
  void work_faithfully();

  /// How many requests have not been answered.
  [[nodiscard]] int waiting() const { return waiting_; }

private:
  void send(const claim_request& asked, std::move_only_function<void(const grant&)> then);
  void send(const finish_request& asked, duration stall = {});
  [[nodiscard]] progress any_progress() const;
  [[nodiscard]] member_report any_report(std::optional<std::string> id) const;
  [[nodiscard]] wait_limit any_wait_limit() const;

  const scene& in_;
  std::deque<claim_request> claims_;
  std::deque<job> jobs_;       ///< One that drops out has a worker that died.
  std::deque<job> past_jobs_;  ///< Reported or given up on.
  std::set<lane_name> served_faithfully_;
  std::set<std::string> with_results_;  ///< Items whose reports carry one.
  int claim_ids_ = 0;
  int waiting_ = 0;
};

}  // namespace headway::sim
