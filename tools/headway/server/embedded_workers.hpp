// The workers that run inside the server, for lanes with a `command` or a `forward`.
#pragma once

#include <memory>
#include <vector>

#include <boost/asio/io_context.hpp>

#include "http/api/outage_board.hpp"
#include "http/wire/task.hpp"
#include "tools/headway/config/settings.hpp"

namespace headway::worker {

/// Each lane's worker has a strand of its own, so any number of threads may run the context. They must
/// not end before `stop` has, since a command is tied to the thread that started it.
class embedded_workers {
public:
  /// Starts them. `api` has full access, needs no token and may be called on any strand.
  /// Throws, with a message for the user that names the lane, if a program, URL or CA file is unusable.
  embedded_workers(boost::asio::io_context& context, const http::handler& api,
                   const config::settings& settings, http::outage_board& outages);

  /// Ends when every worker has stopped its work and reported on it, so `api` must answer until then.
  /// That takes at most the longest `grace` and a few seconds. Await it from any executor.
  [[nodiscard]] http::task<> stop();

private:
  struct running;
  std::vector<std::shared_ptr<running>> workers_;
};

}  // namespace headway::worker
