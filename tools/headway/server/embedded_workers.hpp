// The workers that run inside the server.
#pragma once

#include <map>
#include <memory>

#include <boost/asio/io_context.hpp>

#include "http/engine/outage_board.hpp"
#include "http/wire/handler.hpp"
#include "tools/headway/config/settings.hpp"
#include "tools/headway/worker/forge/forge_runner.hpp"
#include "tools/headway/worker/loop/worker.hpp"

namespace headway::server {

/// Each lane's worker has a strand of its own, so any number of threads may run the context. One thread at a
/// time may use this.
class embedded_workers {
public:
  /// What is to do each lane's work, ready to start.
  struct hand {
    std::unique_ptr<worker::runner> doer;
    worker::worker_settings settings;
  };
  using crew = std::map<lane_name, hand>;

  /// `api` has full access, needs no token and may be called on any strand. The board must outlive this.
  embedded_workers(boost::asio::io_context& context, http::handler api, http::outage_board& outages);

  /// Changes nothing. Throws, with a message for the user that names the lane, if a program, URL or CA file
  /// is unusable.
  [[nodiscard]] crew prepare(const config::settings& settings,
                             const std::shared_ptr<const worker::page_access>& page) const;

  /// Has the crew do all that is claimed from now on. What is running goes on. Unless this is the first, it
  /// returns once they all know.
  void employ(crew next);

  /// Ends when every worker has stopped its work and reported on it, so `api` must answer until then.
  /// That takes at most the longest `grace` and a few seconds, but a `once` item may finish until
  /// `insisting`. Await it from any executor.
  [[nodiscard]] http::task<> stop(std::stop_token insisting);

private:
  struct running;

  boost::asio::io_context& context_;
  http::handler api_;
  http::outage_board& outages_;
  std::map<lane_name, std::shared_ptr<running>> workers_;
};

}  // namespace headway::server
