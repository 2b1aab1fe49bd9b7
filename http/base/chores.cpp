#include "http/base/chores.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/strand.hpp>

#include "http/base/pause.hpp"
#include "store/base/log.hpp"

namespace headway::http {
namespace {

task<> run_chore(chores::chore work, std::stop_token stop, std::stop_source ended) {
  try {
    co_await work(std::move(stop));
  } catch (const std::exception& cause) {
    spdlog::error("a chore has stopped: {}", cause.what());
  }
  ended.request_stop();
}

}  // namespace

void chores::start(chore work) {
  const std::scoped_lock lock{mutex_};
  std::erase_if(running_, [](const running& each) { return each.ended.stop_requested(); });
  const running& added = running_.emplace_back();
  boost::asio::co_spawn(boost::asio::make_strand(executor_),
                        run_chore(std::move(work), added.stop.get_token(), added.ended),
                        boost::asio::detached);
}

void chores::request_stop() {
  const std::scoped_lock lock{mutex_};
  for (const running& each : running_) each.stop.request_stop();
}

task<> chores::stop() {
  request_stop();
  std::unique_lock lock{mutex_};
  const std::vector<running> all = std::exchange(running_, {});
  lock.unlock();
  for (const running& each : all) co_await pause_until(never, each.ended.get_token());
}

}  // namespace headway::http
