#include "tools/headway/server/embedded_workers.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <spdlog/spdlog.h>

#include "tools/headway/worker/command_runner.hpp"
#include "tools/headway/worker/forwarder.hpp"
#include "tools/headway/worker/worker.hpp"

namespace headway::worker {
namespace {

/// Makes the routes fail as a server elsewhere would, which is the failure that a worker waits out.
task<http::response> ask_routes(http::handler routes, http::request message) {
  try {
    co_return co_await routes(std::move(message));
  } catch (const std::exception& thrown) {
    throw client::error{thrown.what()};
  }
}

worker make_worker(boost::asio::io_context& context, const http::handler& routes, const config::settings& all,
                   const config::lane_settings& lane, http::outage_board& outages) {
  const std::string& name = lane.policy.name.value;
  const http::handler api = [routes](http::request message) {
    return ask_routes(routes, std::move(message));
  };
  try {
    if (const auto& command = lane.command) {
      return {api,
              {.lane = name, .name = "command", .cancel_stale = command->cancel_stale},
              make_command_runner(context, *command, {api, all.secret_variables, /*log_errors=*/true})};
    }
    return {api,
            {.lane = name, .name = "forward"},
            make_forwarder(context.get_executor(), lane.policy, *lane.forward, api, all.sources, outages)};
  } catch (const std::exception& unusable) {
    throw cli::failure{fmt::format("lanes.{}: {}", name, unusable.what())};
  }
}

}  // namespace

struct embedded_workers::running {
  boost::asio::any_io_executor strand;
  std::string lane;
  worker loop;
  std::stop_source ended;

  static task<> run(std::shared_ptr<running> self) {
    try {
      co_await self->loop.run();
    } catch (const std::exception& refused) {
      spdlog::error("{}: its worker has stopped: {}", self->lane, refused.what());
    }
    self->ended.request_stop();
  }
};

embedded_workers::embedded_workers(boost::asio::io_context& context, const http::handler& api,
                                   const config::settings& settings, http::outage_board& outages) {
  for (const config::lane_settings& lane : settings.lanes) {
    if (!lane.command && !lane.forward) continue;
    workers_.push_back(std::make_shared<running>(running{
        make_strand(context), lane.policy.name.value, make_worker(context, api, settings, lane, outages)}));
  }
  for (const auto& each : workers_) co_spawn(each->strand, running::run(each), boost::asio::detached);
}

task<> embedded_workers::stop() {
  for (const auto& each : workers_) post(each->strand, [each] { each->loop.stop(); });
  for (const auto& each : workers_) co_await pause_until(never, each->ended.get_token());
}

}  // namespace headway::worker
