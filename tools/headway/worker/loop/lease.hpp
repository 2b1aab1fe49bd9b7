#pragma once

#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include <boost/json/object.hpp>

#include "tools/headway/client/api.hpp"
#include "tools/headway/worker/loop/runner.hpp"

namespace headway::worker {

/// How long a claim or a heartbeat waits at the server: well inside the client's timeout.
inline constexpr duration long_poll = client::default_timeout / 2;

/// What the leases of one worker have in common.
struct lease_terms {
  http::handler api;
  std::string lane;
  bool cancel_stale = false;
  std::stop_token stopping;
  std::stop_token out_of_time;  ///< The worker must end now, whatever it has not yet reported.
};

/// One claim's lease, from the worker's side: it is kept alive while the work runs, and then reported on.
///
/// Only the server can say that a lease is lost. While it is away the work goes on and the report is
/// repeated, because a restart gives every lease a full period again.
class held_lease {
public:
  held_lease(lease_terms terms, client::document claim);

  /// Runs the items, unless the worker is stopping, and reports on each.
  task<> work_with(runner& doer);

private:
  struct entry {
    std::string id;
    report said;
  };
  struct refused_entry {
    std::string id;
    refusal why;
  };

  task<> keep_alive();
  task<> send_output();
  /// False unless it was answered.
  task<bool> heartbeat(boost::json::object fields);
  task<reports> run(runner& doer);
  task<> report_on(std::vector<report> results);
  /// Repeats the request until it is answered. Returns the entries that were refused.
  task<std::vector<refused_entry>> finish(std::vector<entry> entries);
  /// Also logs the items that are out of attempts.
  std::vector<refused_entry> refused_in(const http::json_view& reply) const;
  http::request request_to(std::string_view action, std::string body, std::stop_token abandoned) const;
  void log(const std::vector<report>& results, duration took) const;

  lease_terms terms_;
  client::document claim_;
  std::stop_source cancel_;
  run_output printed_;
  job job_;
  std::set<std::string> cancelled_;  ///< By an operator.
  bool lost_ = false;
  bool reporting_ = false;  ///< From then on it is our own report that ends the lease.
  std::stop_source reported_;
};

}  // namespace headway::worker
