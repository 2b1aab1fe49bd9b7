#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include <boost/asio/io_context.hpp>
#include <boost/asio/thread_pool.hpp>

#include "actors/engine.hpp"
#include "actors/runtime/scheduler.hpp"
#include "http/api/router.hpp"
#include "http/cluster/port.hpp"
#include "http/forges/github/reconcile_loop.hpp"
#include "http/metrics/metrics.hpp"
#include "http/webhooks/inbox.hpp"
#include "tools/headway/config/settings.hpp"
#include "tools/headway/server/embedded_workers.hpp"

namespace headway::server {

/// All that runs on an open store: the actors, the routes before them, and the workers and chores
/// inside the server. Destroy it only when none of its requests is in flight.
class open_queue {
public:
  /// `on_failure` is called, from any thread, if the store can no longer be trusted.
  open_queue(boost::asio::io_context& context, const config::settings& settings,
             std::shared_ptr<store::backend> store, std::shared_ptr<http::metrics> counted, http::route nodes,
             std::function<void(const std::string&)> on_failure);

  [[nodiscard]] result<http::handler> admit(http::port entry, const http::request& head) const;
  [[nodiscard]] const http::router& router() const { return router_; }

  /// Starts the chores, and the workers, which call `api` with no token. Throws, with a message for the
  /// user, if one cannot start.
  void start(const http::handler& api);

  /// Ends all long polls, those to come included.
  void end_waits() { api_.end_waits(); }

  /// Stops the workers and chores, and then the long polls. Other requests are still answered.
  [[nodiscard]] http::task<> wind_down();

private:
  boost::asio::io_context& context_;
  const config::settings& settings_;
  std::stop_source end_lookups_;
  scheduler threads_;
  engine queue_;
  boost::asio::thread_pool helpers_;
  http::async_engine api_;
  http::inbox inbox_;
  http::router router_;
  std::optional<worker::embedded_workers> workers_;
  std::optional<http::github::reconcile_loop> reconcilers_;
};

[[nodiscard]] std::vector<http::route> all_routes(const config::settings& settings,
                                                  std::shared_ptr<const http::metrics> counted,
                                                  http::route nodes);

/// How many threads serve connections, and how many run actors.
[[nodiscard]] unsigned threads_per_role();

}  // namespace headway::server
