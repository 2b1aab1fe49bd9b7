// What the worker loop asks of whatever does the work itself.
#pragma once

#include <functional>
#include <optional>
#include <stdexcept>
#include <stop_token>
#include <string>
#include <vector>

#include "actors/requests.hpp"
#include "http/base/pause.hpp"
#include "http/json/view.hpp"
#include "store/model/item.hpp"
#include "store/model/limits.hpp"
#include "tools/headway/worker/loop/run_output.hpp"

namespace headway::worker {

using http::task;

inline constexpr duration max_retry_in = std::chrono::hours{24};

/// What becomes of one item.
struct report {
  outcome result = outcome::completed;
  std::string error;   ///< The cause, in our own words.
  std::string quoted;  ///< What the command or the bot said. It is added to the error, if output is kept.
  std::optional<duration> retry_in;
  std::optional<hold_scope> hold;
  std::string publish;  ///< The JSON of a report's `publish`, if there is a result.
  std::string url;
  std::optional<verdict> found;
  std::optional<skip_reason> skipped_for;

  /// Its result cannot be had. If it had completed, it gets that outcome instead.
  void lose_result(outcome instead, const std::string& cause) {
    if (result == outcome::completed) result = instead;
    error += (error.empty() ? "" : ", and ") + cause;
    publish.clear();
  }
};

/// Until when the lease is sure to hold.
struct lease_term {
  instant end;
  std::function<void()> on_renewal;  ///< A runner may set it while it runs.
};

/// The work did not start, for a reason that is the worker's and not the items'. They are released, and the
/// worker pauses.
struct own_fault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The items of one lease, as the claim gave them.
struct assignment {
  std::string lane;
  std::vector<http::json_view> items;
  std::stop_token cancelled;  ///< Its lease is lost or has not been renewed, or it is stale or cancelled.
  std::stop_token stopping;   ///< The worker is being stopped, and will not let it finish.
  lease_term* term = nullptr;
  run_output* printed = nullptr;  ///< Is sent to the server as the work goes on.
  /// The runner sets it before anything can have an effect. From then on a `once` item is never released.
  bool* begun = nullptr;

  [[nodiscard]] bool cut_short() const { return cancelled.stop_requested() || stopping.stop_requested(); }
};

/// One for each item of an assignment. Nothing means that it was cut short, and the worker knows why.
using reports = std::vector<std::optional<report>>;

/// How much a runner will take on.
struct demand {
  int concurrency = 1;
  int batch = 1;
  instant not_before;
};

/// Called only on the worker's strand.
class runner {
public:
  virtual ~runner() = default;

  /// Asked before each claim.
  virtual demand wants() = 0;

  /// The longest that `run` goes on after its assignment is cancelled or stopping.
  virtual duration grace() const = 0;
  virtual stranger_handling strangers() const = 0;

  /// Whether it also takes a command on a pull request that is closed. Otherwise that is skipped.
  virtual bool takes_commands_after_close() const { return false; }

  /// Whether it stops an item that something newer covers, even if its worker has no `cancel_stale`.
  virtual bool stops_when_stale(const http::json_view& /*item*/, bool /*by_a_close*/) const { return false; }

  /// Any other exception than `own_fault` makes every item a `retry`, with its message.
  virtual task<reports> run(const assignment& work) = 0;
};

}  // namespace headway::worker
