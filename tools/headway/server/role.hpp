#pragma once

#include <functional>
#include <memory>
#include <stop_token>

#include <boost/asio/io_context.hpp>

#include "http/cluster/port.hpp"
#include "http/cluster/status.hpp"
#include "http/metrics/metrics.hpp"
#include "store/base/latest.hpp"
#include "tools/headway/config/settings.hpp"

namespace headway::server {

/// What the server process lends to whatever stands behind its ports. It outlives that.
struct server_context {
  boost::asio::io_context& context;
  const latest<config::settings>& settings;  ///< Set once a reload has been taken.
  std::shared_ptr<http::metrics> counted;
  std::uint16_t webhook_port = 0;
  bool port_outlives_us = false;                       ///< So a short stop loses no webhook.
  std::function<void(const std::string& cause)> fail;  ///< Logs it, and stops with status 1. From any thread.
  std::stop_token insisting;                           ///< It has been told to stop a second time.
  std::stop_source retired;  ///< It has ended its runs, and will not be active again.
};

/// What stands behind the two ports.
class role {
public:
  virtual ~role() = default;

  /// Comes before any request. Throws, with a message for the user, if the server cannot start.
  virtual void start(const http::address& api) = 0;

  [[nodiscard]] virtual http::node_role current() const = 0;
  /// The admission of either port.
  [[nodiscard]] virtual result<http::handler> admit(http::port entry, const http::request& head) = 0;

  /// Takes other settings, all or none, and then calls `taken`, which sets those of the context. It blocks,
  /// and does not overlap another call or `wind_down`. Throws, with a message for the user.
  virtual void reconfigure(const config::settings& next, const std::function<void()>& taken) = 0;

  /// Stops the workers and chores, and ends all long polls. Other requests are still answered.
  [[nodiscard]] virtual http::task<> wind_down() = 0;
};

/// The only node of a store in a folder. It is always active, and stops if the store fails.
[[nodiscard]] std::unique_ptr<role> standalone(server_context given, std::shared_ptr<store::backend> store);

/// One of the nodes that share a PostgreSQL store.
[[nodiscard]] std::unique_ptr<role> cluster_node(server_context given);

}  // namespace headway::server
