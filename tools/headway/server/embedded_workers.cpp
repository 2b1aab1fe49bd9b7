#include "tools/headway/server/embedded_workers.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/use_future.hpp>

#include "store/base/log.hpp"
#include "store/postgres/sql/database.hpp"
#include "tools/headway/config/job_host.hpp"
#include "tools/headway/worker/command/command_runner.hpp"
#include "tools/headway/worker/command/variables.hpp"
#include "tools/headway/worker/forward/forwarder.hpp"
#include "tools/headway/worker/loop/worker.hpp"

namespace headway::worker {
namespace {

/// Makes the routes fail as a server elsewhere would, which is the failure that a worker waits out.
task<http::response> ask_routes(http::handler routes, http::request message) {
  try {
    const bool claims = message.path().ends_with("/claim");
    http::response reply = co_await routes(std::move(message));
    // Only in the middle of a reload is its token or its lane unknown. It must not stop what it runs over
    // that.
    if (reply.status == 401 || (claims && reply.status == 404))
      throw std::runtime_error{"the settings are being reloaded"};
    co_return reply;
  } catch (const std::exception& thrown) {
    throw client::error{thrown.what()};
  }
}

/// With those that libpq finds by itself.
own_secrets secrets_in(const config::settings& settings) {
  own_secrets all = settings.secrets;
  if (settings.store.empty()) return all;
  all.variables.emplace_back("PGPASSWORD");
  std::ranges::copy(store::postgres::database{settings.store}.passwords(), std::back_inserter(all.values));
  return all;
}

}  // namespace

struct embedded_workers::running {
  boost::asio::any_io_executor strand;
  std::string lane;
  worker loop;
  std::stop_source ended;

  void replace(std::unique_ptr<runner> doer, worker_settings settings) {
    post(strand, boost::asio::use_future([&] { loop.replace(std::move(doer), std::move(settings)); })).get();
  }

  static task<> run(std::shared_ptr<running> self) {
    try {
      co_await self->loop.run();
    } catch (const std::exception& refused) {
      spdlog::error("{}: its worker has stopped: {}", self->lane, refused.what());
    }
    self->ended.request_stop();
  }
};

embedded_workers::embedded_workers(boost::asio::io_context& context, http::handler api,
                                   http::outage_board& outages)
    : context_{context}, api_{std::bind_front(ask_routes, std::move(api))}, outages_{outages} {}

embedded_workers::crew embedded_workers::prepare(const config::settings& settings) const {
  const own_secrets secrets = secrets_in(settings);
  crew made;
  for (const config::lane_settings& lane : settings.lanes) {
    const lane_name& name = lane.policy.name;
    try {
      if (const auto& command = lane.command)
        made[name] = {make_command_runner(context_, *command, {api_, secrets, /*log_errors=*/true}),
                      {.lane = name.value, .name = "command", .cancel_stale = command->cancel_stale}};
      if (lane.job && lane.job->concurrency > 0) {
        job_host host = config::job_host_for(settings);
        host.secrets = secrets;
        made[name] = {make_job_runner(context_.get_executor(), *lane.job, host),
                      {.lane = name.value, .name = "job"}};
      }
      if (lane.forward)
        made[name] = {make_forwarder(context_.get_executor(), lane.policy, *lane.forward, api_,
                                     {settings.sources, !settings.open}, mask_for(secrets), outages_),
                      {.lane = name.value, .name = "forward"}};
    } catch (const std::exception& unusable) {
      throw cli::failure{fmt::format("{}.{}: {}", lane.job ? "jobs" : "lanes", name.value, unusable.what())};
    }
  }
  return made;
}

void embedded_workers::employ(crew next) {
  for (const auto& [name, each] : workers_) {
    if (!next.contains(name)) each->replace(nullptr, {.lane = name.value});
    outages_.end(name);
    outages_.note_trouble(name, "", {});
  }
  for (auto& [name, work] : next) {
    std::shared_ptr<running>& each = workers_[name];
    if (each && !each->ended.stop_requested()) {
      each->replace(std::move(work.doer), std::move(work.settings));
      continue;
    }
    each = std::make_shared<running>(running{make_strand(context_), name.value,
                                             worker{api_, std::move(work.settings), std::move(work.doer)}});
    co_spawn(each->strand, running::run(each), boost::asio::detached);
  }
}

task<> embedded_workers::stop(std::stop_token insisting) {
  for (const auto& [name, each] : workers_) post(each->strand, [each] { each->loop.stop(); });
  const std::stop_callback on_insistence{insisting, [this] {
                                           for (const auto& [name, each] : workers_)
                                             post(each->strand, [each] { each->loop.insist(); });
                                         }};
  for (const auto& [name, each] : workers_) co_await pause_until(never, each->ended.get_token());
}

}  // namespace headway::worker
