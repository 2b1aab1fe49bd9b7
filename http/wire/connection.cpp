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
#include <spdlog/spdlog.h>
#include <sys/socket.h>

#include "http/wire/problem.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

namespace asio = boost::asio;

/// What a body must move in each `stall_timeout`.
constexpr std::size_t least_progress = 16 << 10;

bool has_body(const response& reply) {
  return reply.status != 204 && reply.status != 304;
}

std::string head_of(const response& reply, bool keep_alive, int version = 11) {
  std::string head;
  head.reserve(256);
  fmt::format_to(std::back_inserter(head), "HTTP/1.1 {} {}\r\n", reply.status, reason_phrase(reply.status));
  if (!keep_alive) head += "Connection: close\r\n";
  if (keep_alive && version < 11) head += "Connection: keep-alive\r\n";
  append_headers(head, reply.headers, has_body(reply) ? std::optional{reply.body.size()} : std::nullopt);
  return head;
}

std::unexpected<refusal> unreadable(error_code error, const server_options& options) {
  if (error == asio::error::operation_aborted)
    return refuse(refusal_code::timeout,
                  fmt::format("the request stalled for {}", format_duration(options.stall_timeout)));
  if (error == boost::beast::http::error::header_limit)
    return refuse(refusal_code::too_large,
                  fmt::format("the request's head is over the limit of {} or {} headers",
                              format_size(max_head), max_headers));
  return refuse(refusal_code::invalid_request,
                fmt::format("not a whole HTTP/1.1 request: {}", error.message()));
}

std::unexpected<refusal> overloaded(std::string_view limit) {
  return refuse(refusal_code::unavailable, fmt::format("the server is busy; try again, or raise {}", limit));
}

}  // namespace

connection::connection(asio::ip::tcp::socket socket, std::shared_ptr<site> home)
    : strand_{socket.get_executor()},
      socket_{std::move(socket)},
      watchdog_{strand_},
      site_{std::move(home)},
      seat_{*site_->options.room} {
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
  if (site_->stopping) co_return false;
  if (buffer_.size() == 0) {
    enter(phase::idle);
    if (const error_code error = co_await read_more()) co_return false;
  }

  enter(phase::reading);
  message_parser<true> parser;
  auto message = co_await read_request(parser);
  if (!socket_.is_open()) co_return false;
  std::string{}.swap(parser.body);
  response reply;
  if (message)
    reply = co_await handle(std::move(*message));
  else
    reply = problem(message.error());
  if (site_->options.on_refusal)
    if (const auto refused = read_problem(reply)) site_->options.on_refusal(refused->code);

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

task<result<request>> connection::read_request(message_parser<true>& parser) {
  error_code error = parser.feed(buffer_);
  while (!error && !parser.is_header_done()) {
    error = co_await read_more();
    if (!error) error = parser.feed(buffer_);
  }
  if (error) co_return unreadable(error, site_->options);

  request message{.method = parser.method == "HEAD" ? "GET" : parser.method,
                  .target = std::move(parser.target),
                  .headers = std::move(parser.headers),
                  .abandoned = abandoned_.get_token()};
  std::size_t held = 0;
  if (auto admitted = admit(parser, message); !admitted) co_return std::unexpected{admitted.error()};
  if (auto room = make_room(parser, held); !room) co_return std::unexpected{room.error()};
  if (!parser.is_done() && parser.version >= 11 &&
      lower_case(find_header(message.headers, "Expect").value_or("")) == "100-continue")
    co_await write("HTTP/1.1 100 Continue\r\n\r\n", "");

  while (!parser.is_done()) {
    error = parser.feed(buffer_);
    if (!error && !parser.is_done()) {
      const std::size_t before = buffer_.size();
      error = co_await read_more();
      made_progress(buffer_.size() - before);
    }
    if (error) co_return unreadable(error, site_->options);
    if (auto room = make_room(parser, held); !room) co_return std::unexpected{room.error()};
  }
  message.body = std::move(parser.body);
  co_return message;
}

result<void> connection::admit(const message_parser<true>& parser, const request& head) const {
  // A proxy in front of us might see this request end elsewhere than we do.
  if (parser.encoded && !parser.chunked())
    return refuse(refusal_code::invalid_request, "the only Transfer-Encoding that is read is chunked");
  return site_->options.gate ? site_->options.gate(head) : result<void>{};
}

/// Holds the length that was stated or, for a chunked body, enough for all that has arrived.
result<void> connection::make_room(message_parser<true>& parser, std::size_t& held) {
  const std::size_t limit = site_->options.max_body;
  const auto stated = parser.content_length();
  if (stated.value_or(parser.body.size()) > limit)
    return refuse(refusal_code::too_large,
                  fmt::format("body is {}over the {} limit; raise max_body",
                              stated ? format_size(*stated) + ", " : "", format_size(limit)));
  const std::size_t needed = stated.value_or(parser.body.size() + buffer_.size());
  if (parser.is_done() || needed <= held) return {};
  held = std::max(needed, 2 * held);
  if (!seat_.hold(held, clock::now())) return overloaded("max_buffered");
  parser.body.reserve(held);
  return {};
}

task<response> connection::handle(request message) {
  const std::size_t most = site_->options.room->limits().max_connections / 2;
  const auto leave = [](site* home) { --home->in_flight; };
  const std::unique_ptr<site, decltype(leave)> counted{site_.get(), leave};
  if (site_->in_flight++ >= most || !seat_.protect())
    co_return problem(overloaded("max_connections").error());

  phase_ = phase::handling;
  deadline_ = clock::time_point::max();
  watch_peer();
  try {
    co_return co_await site_->respond(std::move(message));
  } catch (const std::exception& error) {
    spdlog::error("a request could not be handled: {}", printable(error.what()));
  } catch (...) {
    spdlog::error("a request could not be handled");
  }
  co_return problem(
      {refusal_code::unavailable, "the request could not be handled; the server's log says why"});
}

task<error_code> connection::read_more() {
  error_code error;
  buffer_.commit(co_await socket_.async_read_some(free_space(buffer_),
                                                  asio::redirect_error(asio::use_awaitable, error)));
  co_return error;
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
    const response reply = problem(overloaded("max_connections or max_buffered").error());
    const std::string bytes = head_of(reply, false) + reply.body;
    ::send(socket_.native_handle(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (site_->options.on_refusal) site_->options.on_refusal(refusal_code::unavailable);
  }
  close();
}

void connection::close_if_idle() {
  if (phase_ == phase::idle) close();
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
