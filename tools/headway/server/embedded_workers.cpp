#include "tools/headway/server/embedded_workers.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/use_future.hpp>

#include "store/base/log.hpp"
#include "store/postgres/sql/database.hpp"
#include "tools/headway/config/job_host.hpp"
#include "tools/headway/worker/command/command_runner.hpp"
#include "tools/headway/worker/command/variables.hpp"
#include "tools/headway/worker/forward/forwarder.hpp"

namespace headway::server {
namespace {

/// Makes the routes fail as a server elsewhere would, which is the failure that a worker waits out.
http::task<http::response> ask_routes(http::handler routes, http::request message) {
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
worker::own_secrets secrets_in(const config::settings& settings) {
  worker::own_secrets all = settings.secrets;
  if (settings.store.empty()) return all;
  all.variables.emplace_back("PGPASSWORD");
  std::ranges::copy(store::postgres::database{settings.store}.passwords(), std::back_inserter(all.values));
  return all;
}

}  // namespace

struct embedded_workers::running {
  boost::asio::any_io_executor strand;
  std::string lane;
  worker::worker loop;
  std::stop_source ended;

  void replace(hand next) {
    post(strand,
         boost::asio::use_future([&] { loop.replace(std::move(next.doer), std::move(next.settings)); }))
        .get();
  }

  static http::task<> run(std::shared_ptr<running> self) {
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

embedded_workers::crew embedded_workers::prepare(
    const config::settings& settings, const std::shared_ptr<const worker::page_access>& page) const {
  worker::job_host host = config::job_host_for(settings);
  host.secrets = secrets_in(settings);
  const auto runner_for = [&](const config::lane_settings& lane) {
    if (lane.command)
      return make_command_runner(context_, *lane.command, {api_, host.secrets, /*log_errors=*/true});
    if (lane.job) return make_job_runner(context_.get_executor(), *lane.job, host);
    if (lane.forward)
      return make_forwarder(context_.get_executor(), lane.policy, *lane.forward, api_,
                            {settings.sources, !settings.open}, mask_for(host.secrets), outages_);
    return lane.post_to.empty() ? make_status_runner(page)
                                : make_comment_runner(page, lane.policy.name, lane.post_to);
  };

  crew made;
  for (const config::lane_settings& lane : settings.lanes) {
    if (lane.own_worker().empty()) continue;
    try {
      made[lane.policy.name] = {runner_for(lane),
                                {.lane = lane.policy.name.value,
                                 .name = lane.own_worker(),
                                 .cancel_stale = lane.command && lane.command->cancel_stale}};
    } catch (const std::exception& unusable) {
      throw cli::failure{fmt::format("{}: {}", lane.table(), unusable.what())};
    }
  }
  return made;
}

void embedded_workers::employ(crew next) {
  for (const auto& [name, each] : workers_) {
    if (!next.contains(name)) each->replace({.settings = {.lane = name.value}});
    outages_.end(name);
    outages_.note_trouble(name, "", {});
  }
  for (auto& [name, work] : next) {
    std::shared_ptr<running>& each = workers_[name];
    if (each && !each->ended.stop_requested()) {
      each->replace(std::move(work));
      continue;
    }
    each = std::make_shared<running>(
        running{make_strand(context_), name.value,
                worker::worker{api_, std::move(work.settings), std::move(work.doer)}});
    co_spawn(each->strand, running::run(each), boost::asio::detached);
  }
}

http::task<> embedded_workers::stop(std::stop_token insisting) {
  for (const auto& [name, each] : workers_) post(each->strand, [each] { each->loop.stop(); });
  const std::stop_callback on_insistence{insisting, [this] {
                                           for (const auto& [name, each] : workers_)
                                             post(each->strand, [each] { each->loop.insist(); });
                                         }};
  for (const auto& [name, each] : workers_) co_await pause_until(never, each->ended.get_token());
}

}  // namespace headway::server
