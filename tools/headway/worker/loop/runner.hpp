// What the worker loop asks of whatever does the work itself.
#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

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
  std::string error;
  std::optional<duration> retry_in;
  std::optional<hold_scope> hold;
  std::string publish;  ///< The JSON of a report's `publish`, if there is a result.
  std::string url;
};

/// The items of one lease, as the claim gave them.
struct job {
  std::string lane;
  std::vector<http::json_view> items;
  std::stop_token
      cancelled;  ///< The work has become pointless: its lease is lost, or it is stale or cancelled.
  std::stop_token stopping;  ///< The worker is being stopped.
  duration lease_period{};
  run_output* printed = nullptr;  ///< Is sent to the server as the work goes on.
};

/// One for each item of a job. Nothing means that it was cut short, and the worker knows why.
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

  /// The longest that `run` goes on after its job is cancelled or stopping.
  virtual duration grace() const = 0;

  /// An exception makes every item a `retry`, with its message.
  virtual task<reports> run(const job& work) = 0;
};

}  // namespace headway::worker
