#pragma once

#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include <boost/asio/steady_timer.hpp>

#include "tools/headway/worker/loop/reporter.hpp"

namespace headway::worker {

/// How long a claim or a heartbeat waits at the server: well inside the client's timeout.
inline constexpr duration long_poll = client::default_timeout / 2;

/// How long a stopping worker tries to report, after its runner's grace.
inline constexpr duration last_reports = std::chrono::seconds{3};

/// A claim states this much more than its runner's grace: to begin a stop, and for SIGKILL to take effect.
inline constexpr duration grace_margin = std::chrono::seconds{1};

/// What the leases of one worker have in common.
struct lease_terms {
  http::handler api;
  std::string lane;
  bool cancel_stale = false;
  std::stop_token stopping;
  std::stop_token insisting;  ///< It has been told to stop a second time.
  std::stop_token
      out_of_time;  ///< The worker gives up what it has not yet reported, except of a `once` item.
};

struct granted_claim {
  client::document reply;
  instant asked_at;
};

/// One claim's lease, from the worker's side: it is kept alive while the work runs, and then reported on.
///
/// The server renews a lease when a request arrives, so it lasts a period from when that was sent, or longer.
/// The work is stopped at that time, and the server keeps the lineage for the grace that the claim stated.
class held_lease {
public:
  held_lease(const boost::asio::any_io_executor& executor, lease_terms terms, granted_claim claim);

  /// Runs the items, unless the worker is stopping, and reports on each. Returns what `own_fault` kept them
  /// from running, if one did.
  task<std::optional<std::string>> work_with(runner& doer);

private:
  task<> keep_alive();
  task<> send_output();
  /// Returns the reply's status, or zero if there was none.
  task<int> heartbeat(duration wait, const progress* piece = nullptr);
  void note_renewal(instant asked_at, const http::json_view& reply);
  void note_loss();
  /// Waits for a heartbeat, if the claim's answer may be out of date.
  task<> make_sure_of_lease();
  task<reports> run(runner& doer, const assignment& work);
  task<reports> run_or_skip(runner& doer);
  void note_stop();
  report settle(const http::json_view& item, std::optional<report> said) const;
  task<std::vector<std::string>> send_reports(std::vector<report> results);
  void log(const std::vector<report>& results, duration took) const;

  lease_terms terms_;
  granted_claim claim_;
  const runner* doer_ = nullptr;
  lease_routes routes_;
  duration period_;
  bool once_;  ///< One of its items starts at most once.
  bool begun_ = false;
  std::stop_source halt_;
  std::stop_source cancel_;
  run_output printed_;
  lease_term term_;
  assignment work_;
  instant renewed_at_;
  boost::asio::steady_timer lapse_;
  std::set<std::string> cancelled_;  ///< By an operator.
  bool pointless_ = false;           ///< All its items are stale or cancelled.
  bool lost_ = false;
  std::optional<std::string> fault_;
  std::stop_source has_run_;  ///< From then on it is our own report that ends the lease.
  std::stop_source reported_;
};

}  // namespace headway::worker
