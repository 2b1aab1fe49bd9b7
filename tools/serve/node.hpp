#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include <boost/asio/io_context.hpp>
#include <boost/asio/thread_pool.hpp>

#include "actors/engine.hpp"
#include "actors/scheduler.hpp"
#include "http/api/inbox.hpp"
#include "http/api/router.hpp"
#include "http/github/upkeep.hpp"
#include "http/metrics/metrics.hpp"
#include "tools/config/settings.hpp"
#include "tools/work/embedded.hpp"

namespace headway::serve {

/// All that runs on an open store: the actors, the routes before them, and the workers and chores
/// inside the server. Destroy it only when none of its requests is in flight.
class node {
public:
  /// `on_failure` is called, from any thread, if the store can no longer be trusted.
  node(boost::asio::io_context& context, const config::settings& settings,
       std::shared_ptr<store::backend> store, std::shared_ptr<http::metrics> counted,
       std::function<void(const std::string&)> on_failure);

  [[nodiscard]] const http::inbox& inbox() const { return inbox_; }
  [[nodiscard]] const http::router& router() const { return router_; }

  /// Starts the workers and chores. Throws, with a message for the user, if one cannot start.
  void start();

  /// Stops them, and ends all long polls. Other requests are still answered.
  [[nodiscard]] http::task<> wind_down();

private:
  boost::asio::io_context& context_;
  const config::settings& settings_;
  std::stop_source end_lookups_;
  scheduler threads_;
  engine queue_;
  boost::asio::thread_pool helpers_;
  http::service api_;
  http::inbox inbox_;
  http::router router_;
  std::optional<work::embedded_workers> workers_;
  std::optional<http::github::upkeep> reconcilers_;
};

/// How many threads serve connections, and how many run actors.
[[nodiscard]] unsigned threads_per_role();

}  // namespace headway::serve
