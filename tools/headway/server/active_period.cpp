#include "tools/headway/server/active_period.hpp"

#include <utility>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/use_future.hpp>

#include "store/base/any_stop.hpp"
#include "store/base/log.hpp"
#include "store/postgres/backend.hpp"

namespace headway::server {
namespace {

/// The workers go through the relay, so that their last reports reach whichever node is active by then.
http::handler through(http::relay& front, const latest<config::settings>& settings) {
  return [&front, &settings](http::request asked) {
    const auto now = settings.get();
    if (now->admin_token())
      asked.headers.emplace_back("Authorization", "Bearer " + now->admin_token()->secret);
    return front.respond(http::port::api, std::move(asked));
  };
}

}  // namespace

active_period::active_period(const server_context& given, http::relay& front,
                             const store::postgres::database& at,
                             std::shared_ptr<store::postgres::leadership> held, http::route nodes)
    : context_{given.context},
      front_{front},
      held_{std::move(held)},
      queue_{given, store::postgres::open(at, *held_, given.settings.get()->max_store), std::move(nodes),
             [held = held_](const std::string& cause) {
               spdlog::warn("a commit's result is unknown, so all that is in memory is dropped: {}", cause);
               held->end();
             }},
      routes_{.admit = std::bind_front(&open_queue::admit, &queue_),
              .certain = [this] { return held_->certain(); }} {
  queue_.start(through(front_, given.settings));
  const auto dropped = std::make_shared<std::promise<void>>();
  unused_ = dropped->get_future();
  front_.serve_with({&routes_, [dropped](const http::local_node*) { dropped->set_value(); }});
}

bool active_period::outlasts(const std::stop_token& stop) const {
  any_stop{held_->ended(), stop}.wait();
  return !held_->ended().stop_requested();
}

void active_period::withdraw() {
  if (std::exchange(serving_, false)) front_.serve_with(nullptr);
  queue_.end_waits();
}

void active_period::finish() {
  boost::asio::co_spawn(context_, queue_.wind_down(), boost::asio::use_future).get();
  withdraw();
  unused_.wait();
  held_->end();
}

}  // namespace headway::server
