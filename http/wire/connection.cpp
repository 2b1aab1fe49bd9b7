#include "http/wire/connection.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <exception>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <fmt/core.h>
#include <sys/socket.h>

#include "http/wire/problem.hpp"
#include "store/base/log.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

namespace asio = boost::asio;

/// What a body must move in each `stall_timeout`.
constexpr std::size_t least_progress = 16 << 10;

}  // namespace

std::unexpected<refusal> overloaded_at(std::string_view limit) {
  return refuse(refusal_code::unavailable, fmt::format("the server is busy; try again, or raise {}", limit));
}

connection::connection(asio::ip::tcp::socket socket, std::shared_ptr<site> home)
    : strand_{socket.get_executor()},
      socket_{std::move(socket)},
      watchdog_{strand_},
      site_{std::move(home)},
      seat_{*site_->options.room},
      deadline_{clock::now() + site_->options.idle_timeout} {
  const std::scoped_lock lock{site_->mutex};
  listed_ = site_->connections.emplace(site_->connections.end());
}

connection::~connection() {
  const std::scoped_lock lock{site_->mutex};
  site_->connections.erase(listed_);
}

void connection::start(asio::ip::tcp::socket socket, std::shared_ptr<site> home) {
  const auto self = std::make_shared<connection>(std::move(socket), std::move(home));
  {
    const std::scoped_lock lock{self->site_->mutex};
    *self->listed_ = self;
  }
  asio::co_spawn(self->strand_, run(self), asio::detached);
}

task<> connection::run(std::shared_ptr<connection> self) {
  const auto evict = [weak = self->weak_from_this(), strand = self->strand_] {
    asio::post(strand, [weak] {
      if (const auto evicted = weak.lock()) evicted->turn_away();
    });
  };
  if (!self->seat_.take(evict, clock::now())) {
    self->phase_ = phase::reading;
    self->turn_away();
    co_return;
  }
  try {
    self->socket_.set_option(asio::ip::tcp::no_delay{true});
    self->enter(phase::idle);
    self->watch_deadline();
    for (bool more = true; more;) more = co_await self->exchange();
  } catch (const std::exception& error) {
    spdlog::error("a connection was dropped: {}", printable(error.what()));
  }
  self->close();
}

/// Reads one request and answers it. Returns whether another may follow.
task<bool> connection::exchange() {
  if (!skip_empty_lines(buffer_)) enter(phase::idle);
  while (!skip_empty_lines(buffer_))
    if (const error_code error = co_await read_more()) co_return false;
  used_ = true;

  enter(phase::reading);
  request_parser parser;
  auto message = co_await read_request(parser);
  if (!socket_.is_open()) co_return false;
  std::string{}.swap(parser.body);
  response reply;
  if (message)
    reply = co_await handle(std::move(*message));
  else
    reply = problem(message.error());
  // A wait that its sender has left ends in a refusal which nobody gets.
  if (site_->options.on_refusal)
    if (const auto refused = read_problem(reply);
        refused && (refused->code != refusal_code::unavailable || !abandoned_.stop_requested()))
      site_->options.on_refusal(*refused, parser.method, path_of(parser.target));

  const bool whole = parser.is_done() && (parser.chunked() || !parser.encoded);
  const bool keep_alive = whole && parser.keep_alive() && !site_->stopping && !abandoned_.stop_requested();
  const std::string head = head_of(reply, keep_alive, parser.version);
  if (parser.method == "HEAD" || !has_body(reply)) reply.body.clear();
  enter(phase::writing, reply.body.size());
  if (const bool written = co_await write(head, reply.body); !written) co_return false;
  if (whole) co_return keep_alive;

  // Closing on unread input resets the connection, and a client that is still sending would lose the refusal.
  ::shutdown(socket_.native_handle(), SHUT_WR);
  enter(phase::writing);
  for (error_code error; !error; error = co_await read_more()) buffer_.clear();
  co_return false;
}

task<response> connection::handle(admitted_request admitted) {
  const auto leave = [](connection* self) {
    self->site_->idling -= std::exchange(self->idling_, false) ? 1 : 0;
    --self->site_->in_flight;
  };
  const std::unique_ptr<connection, decltype(leave)> counted{this, leave};
  // Requests that idle must not lock out those that end the wait, so up to half of them do not count.
  const std::size_t most = share_of_port() + std::min<std::size_t>(site_->idling, share_of_port() / 2);
  if (site_->in_flight++ >= most || !seat_.protect())
    co_return problem(overloaded_at("max_connections").error());

  phase_ = phase::handling;
  deadline_ = clock::time_point::max();
  if (site_->options.watch_peers) watch_peer();
  admitted.message.room = this;
  try {
    co_return co_await respond(std::move(admitted.respond), std::move(admitted.message));
  } catch (const std::exception& error) {
    spdlog::error("a request could not be handled: {}", printable(error.what()));
  } catch (...) {
    spdlog::error("a request could not be handled");
  }
  co_return problem(
      {refusal_code::unavailable, "the request could not be handled; the server's log says why"});
}

bool connection::begin_idling() {
  if (site_->in_flight > share_of_port()) return false;
  site_->idling += std::exchange(idling_, true) ? 0 : 1;
  return true;
}

task<bool> connection::write(std::string_view head, std::string_view body) {
  error_code error;
  for (std::array<asio::const_buffer, 2> rest{asio::buffer(head), asio::buffer(body)};
       !error && asio::buffer_size(rest) > 0;) {
    const std::size_t sent =
        co_await socket_.async_write_some(rest, asio::redirect_error(asio::use_awaitable, error));
    rest[1] += sent - std::min(sent, rest[0].size());
    rest[0] += sent;
    made_progress(sent);
  }
  co_return !error;
}

/// Without a seat we may wait for nothing, so the refusal is sent only if the socket takes it at once.
void connection::turn_away() {
  if (phase_ == phase::reading && socket_.is_open()) {
    const refusal why = overloaded_at("max_connections or max_buffered").error();
    const response reply = problem(why);
    const std::string bytes = head_of(reply, false) + reply.body;
    ::send(socket_.native_handle(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (site_->options.on_refusal) site_->options.on_refusal(why, {}, {});
  }
  close();
}

void connection::close_if_idle() {
  // A request may be on its way, above all on a connection that has only just been made.
  const duration linger{used_ ? 50 : 1000};
  const clock::time_point idle_since = deadline_ - site_->options.idle_timeout;
  error_code ignored;
  if (phase_ == phase::idle && clock::now() - idle_since >= linger && socket_.available(ignored) == 0)
    close();
}

void connection::close_unless_handling() {
  if (phase_ != phase::handling) close();
}

void connection::close() {
  error_code ignored;
  ignored = socket_.close(ignored);
  abandoned_.request_stop();
}

void connection::enter(phase next, std::size_t bytes) {
  const auto now = clock::now();
  phase_ = next;
  progress_ = 0;
  deadline_ = now + (next == phase::idle ? site_->options.idle_timeout : site_->options.stall_timeout);
  seat_.wait_for_peer(bytes, now);
}

void connection::made_progress(std::size_t bytes) {
  progress_ += bytes;
  if (progress_ < least_progress) return;
  progress_ = 0;
  deadline_ = clock::now() + site_->options.stall_timeout;
}

/// Wakes at least once in the shortest timeout, so that moving the deadline need not touch the timer.
void connection::watch_deadline() {
  const auto now = clock::now();
  const auto latest = now + std::min(site_->options.idle_timeout, site_->options.stall_timeout);
  if (error_code ignored; deadline_ <= now) ignored = socket_.cancel(ignored);
  watchdog_.expires_at(deadline_ <= now ? latest : std::min(deadline_, latest));
  watchdog_.async_wait([weak = weak_from_this()](error_code) {
    if (const auto self = weak.lock()) self->watch_deadline();
  });
}

/// The wait is never cancelled: the next request ends it at no cost.
void connection::watch_peer() {
  if (std::exchange(watching_peer_, true)) return;
  socket_.async_wait(asio::socket_base::wait_read, [self = shared_from_this()](error_code) {
    self->watching_peer_ = false;
    if (self->phase_ != phase::handling || !self->socket_.is_open()) return;
    char next = 0;
    const auto peeked = ::recv(self->socket_.native_handle(), &next, 1, MSG_PEEK | MSG_DONTWAIT);
    if (peeked < 0 && errno == EAGAIN)
      self->watch_peer();
    else if (peeked <= 0)
      self->abandoned_.request_stop();
  });
}

}  // namespace headway::http
