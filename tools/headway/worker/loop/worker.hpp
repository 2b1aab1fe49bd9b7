// The one worker loop. It speaks the public API through a handler, so it is the same in `headway work`
// and inside the server.
#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "tools/headway/worker/loop/lease.hpp"
#include "tools/headway/worker/loop/outage_schedule.hpp"

namespace headway::worker {

struct worker_settings {
  std::string lane;
  std::string name;  ///< What the server shows as the worker. Empty for `HOST:PID`.
  bool cancel_stale = false;
  bool drain = false;        ///< Ends when nothing is running or ready.
  bool has_own_log = false;  ///< It is outside the server, whose log says what was skipped as untrusted.
};

/// Claims work whenever its runner has room for it, and waits out a server that is away.
/// All of it must be used on one strand, and it must stay in place while it runs.
class worker {
public:
  worker(http::handler api, worker_settings settings, std::unique_ptr<runner> doer);

  /// Ends once it is stopped or drained and every lease has been reported on. After that same
  /// clean end, it throws if the server refuses its claims for good, or if a drain meets an `own_fault`.
  task<> run();

  /// Claims no more, tells the runner to stop, and releases what that could not finish. A `once` item that
  /// has begun goes on.
  void stop() { stopping_.request_stop(); }
  /// After `stop`: stops those too, so that they fail.
  void insist() { insisting_.request_stop(); }

  /// What is running goes on as it is, and counts against the new runner's concurrency. Without a runner
  /// nothing more is claimed.
  void replace(std::unique_ptr<runner> doer, worker_settings settings);

private:
  task<> dispatch();
  task<std::optional<granted_claim>> claim(boost::json::object fields, std::stop_token interrupted);
  boost::json::object claim_fields(const runner& doer, int batch) const;
  task<client::document> ask(boost::json::object fields, duration wait, std::stop_token abandoned);
  void note_failure(const client::error& failed);
  void note_fault(const std::string& cause);
  task<> work_on(granted_claim claimed, std::shared_ptr<runner> doer);
  task<> until_a_lease_ends(instant latest, std::stop_token or_else);

  worker_settings settings_;
  std::shared_ptr<runner> runner_;
  duration longest_grace_{};  ///< Of all its runners.
  std::stop_source replaced_;
  std::stop_source stopping_;
  std::stop_source insisting_;
  std::stop_source out_of_time_;
  lease_terms terms_;
  int running_ = 0;
  std::stop_source lease_ended_;  ///< Replaced for each wait.
  bool reached_ = false;          ///< The server has answered at least once.
  std::optional<instant> away_since_;
  outage_schedule faults_{std::chrono::seconds{1}, std::chrono::seconds{30}};
  std::exception_ptr failure_;
};

}  // namespace headway::worker
