#pragma once

#include <functional>
#include <memory>
#include <optional>

#include <boost/asio/thread_pool.hpp>

#include "actors/runtime/scheduler.hpp"
#include "http/api/router.hpp"
#include "http/cluster/port.hpp"
#include "http/recovery/watch.hpp"
#include "http/webhooks/inbox.hpp"
#include "tools/headway/server/embedded_workers.hpp"
#include "tools/headway/server/role.hpp"

namespace headway::server {

/// All that runs on an open store: the actors, the routes before them, and the workers and chores
/// inside the server. Destroy it only when none of its requests is in flight.
class open_queue {
public:
  /// `on_failure` is called, from any thread, if the store can no longer be trusted.
  open_queue(server_context given, std::shared_ptr<store::backend> store, http::route nodes,
             std::function<void(const std::string&)> on_failure);

  [[nodiscard]] result<http::handler> admit(http::port entry, const http::request& head) const;
  /// For callers inside the server, who bear no token.
  [[nodiscard]] http::task<http::response> respond_with_full_access(http::request message) const;

  /// Starts the chores, and the workers, which call `api` with no token. Throws, with a message for the
  /// user, if one cannot start.
  void start(http::handler api);

  /// As `role::reconfigure`. A request that has begun goes on under the settings that it began with.
  void reconfigure(const config::settings& next);

  /// Ends all long polls, those to come included.
  void end_waits() { api_.end_waits(); }

  /// Stops the workers and chores, and then the long polls. Other requests are still answered.
  [[nodiscard]] http::task<> wind_down();

private:
  /// What answers the two ports under one configuration.
  struct front {
    http::inbox inbox;
    http::router router;
  };

  [[nodiscard]] front front_for(const config::settings& settings);
  [[nodiscard]] engine_settings engine_settings_for(const config::settings& settings);
  [[nodiscard]] engine_options first_options(store::backend& store,
                                             std::function<void(const std::string&)> on_failure);
  [[nodiscard]] embedded_workers::crew crew_for(const config::settings& settings);
  [[nodiscard]] http::task<> keep_chronicle(std::stop_token stop);

  server_context given_;
  http::route nodes_;
  http::forge_watch forges_;
  scheduler threads_;
  engine queue_;
  boost::asio::thread_pool helpers_;
  http::async_engine api_;
  latest<front> front_;
  std::optional<embedded_workers> workers_;
  http::chores chores_;
};

[[nodiscard]] std::vector<http::route> all_routes(const config::settings& settings,
                                                  const server_context& given, http::route nodes,
                                                  http::forge_watch* forges = nullptr);

/// How many threads serve connections, and how many run actors.
[[nodiscard]] unsigned threads_per_role();

}  // namespace headway::server
