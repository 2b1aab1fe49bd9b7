#include "http/cluster/relay.hpp"

#include <algorithm>
#include <utility>

#include <boost/asio/this_coro.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "http/api/router.hpp"
#include "http/base/pause.hpp"
#include "http/json/view.hpp"
#include "http/webhooks/inbox.hpp"
#include "http/wire/capacity.hpp"
#include "http/wire/problem.hpp"
#include "store/base/log.hpp"

namespace headway::http {
namespace {

/// How often a held request looks for an active node.
constexpr duration hold_step{40};
/// Longer than the longest long poll.
constexpr duration max_passing_time = std::chrono::seconds{90};

}  // namespace

bool is_repeatable(port entry, const request& message, const relay_options& known) {
  if (message.method == "GET") return true;
  if (entry == port::hooks) {
    // One that is refused or ignored changes nothing, and any other is known again by its delivery id.
    const result<const source*> from = source_of(known.sources, message);
    if (!from) return false;
    const auto read = receive(**from, message, known.access.open, wall_time());
    // It is not parsed, then. The active node may have a newer secret, and so may have taken it.
    if (!read && read.error().code == refusal_code::bad_signature) return false;
    return !read || std::ranges::all_of(*read, &delivery::ignored) ||
           !read->front().facts.delivery_id.empty();
  }
  const route* to = route_of(known.routes, message);
  if (!to || to->repeatable_with.empty()) return to && to->repeatable;
  const auto body = json_view::parse(message.body);
  return body && !body->string_at(to->repeatable_with).value_or("").empty();
}

relay::relay(boost::asio::any_io_executor executor, relay_options options)
    : executor_{std::move(executor)}, options_{std::move(options)} {}

void relay::follow(const store::leader& active, clock::time_point hope_until) {
  const std::scoped_lock lock{mutex_};
  way_.hope_until = hope_until;
  way_.other_expired = active.expired;
  if (way_.other && way_.other->epoch == active.epoch && way_.other->id == active.holder) return;
  if (way_.other) std::exchange(way_.other, nullptr)->superseded.request_stop();
  if (active.expired || active.holder == options_.get()->node_id || url_fault(active.advertise)) return;
  spdlog::info("standing by: {} is active, in epoch {}", active.advertise, active.epoch);
  way_.other = std::make_shared<const peer>(
      peer{active.epoch, active.holder,
           client{executor_,
                  active.advertise,
                  {.timeout = max_passing_time, .max_reply = options_.get()->max_reply, .resend = false}}});
}

void relay::serve_with(std::shared_ptr<const local_node> node) {
  const std::scoped_lock lock{mutex_};
  way_.local = std::move(node);
}

std::shared_ptr<const local_node> relay::local() const {
  return current().local;
}

relay::way relay::current() const {
  const std::scoped_lock lock{mutex_};
  return way_;
}

result<void> relay::admit(port entry, const request& head) const {
  // Even a refusal must tell the standby whether it is the active node's, which only `respond` can.
  if (entry == port::api && passing_of(head)) return {};
  if (const auto node = local()) {
    const result<handler> admitted = node->admit(entry, head);
    return admitted ? result<void>{} : std::unexpected{admitted.error()};
  }
  const auto known = options_.get();
  if (entry == port::hooks) return known->access.open ? check_local(head.headers) : result<void>{};
  if (auto caller = known->access.identify(head.headers); !caller) return std::unexpected{caller.error()};
  return {};
}

task<response> relay::respond(port entry, request message) {
  if (auto passing = passing_of(message); passing && entry == port::api)
    co_return co_await respond_to_standby(std::move(*passing), std::move(message));

  // A forge that hangs up does not send it again, so its webhook is still worth delivering.
  if (entry == port::hooks) message.abandoned = {};
  const auto known = options_.get();
  std::stop_token give_up;
  const route* to = entry == port::api ? route_of(known->routes, message) : nullptr;
  if (to && to->long_poll) give_up = closing_.get_token();
  auto deadline = clock::time_point::max();
  for (bool touched = false;;) {
    attempt made = co_await try_once(entry, message, give_up);
    if (made) co_return std::move(*made);

    if (!made.error().untouched && !std::exchange(touched, true)) {
      if (!is_repeatable(entry, message, *known)) co_return refuse_after(made.error(), touched);
      // A forge's own redelivery would reopen a completed item, and this is none.
      message.headers.emplace_back("Headway-Repeated", "1");
    }
    deadline = std::min(deadline, clock::now() + known->max_hold);
    if (message.abandoned.stop_requested() || give_up.stop_requested())
      co_return problem({refusal_code::unavailable, "the request was interrupted; send it again"});
    if (clock::now() >= std::min(deadline, current().hope_until))
      co_return refuse_after(made.error(), touched);
    co_await pause_until(from_now(hold_step), message.abandoned, give_up);
  }
}

task<attempt> relay::try_once(port entry, const request& message, std::stop_token give_up) {
  const way now = current();
  if (now.other && !now.other_expired) {
    attempt made = co_await ask_peer(*now.other, entry, message, std::move(give_up));
    if (made) ++passed_;
    co_return made;
  }
  // The routes use up a copy of the body, since the request may have to be repeated.
  if (now.local && message.room && message.body.size() > capacity::small_body &&
      !message.room->promise_reply(2 * message.body.size()))
    co_return problem({refusal_code::unavailable, "the server is busy; try again, or raise max_buffered"});
  if (now.local) co_return co_await ask_local(*now.local, entry, message);
  co_return std::unexpected{miss{.cause = "no node is active"}};
}

task<response> relay::respond_to_standby(passed_on passing, request message) const {
  const auto node = local();
  attempt made = std::unexpected{miss{.cause = "this is not the active node; check each node's advertise"}};
  if (node && passing.node_id == options_.get()->node_id)
    made = co_await ask_local(*node, passing.entry, std::move(message));
  co_return answer_standby(std::move(made));
}

/// The cause names hosts, so it goes to the log, and not to whoever can reach the webhook port.
response relay::refuse_after(const miss& last, bool touched) {
  if (refusal_log_.allows()) spdlog::warn("requests are being refused: {}", last.cause);
  return problem({refusal_code::unavailable,
                  touched ? "the active node or the database was lost during the request, which may or may "
                            "not have taken effect"
                          : "no active node can be reached, or the database is away; nothing was done"});
}

}  // namespace headway::http
