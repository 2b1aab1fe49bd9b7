#include "http/wire/server.hpp"

#include <stdexcept>
#include <vector>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <fmt/core.h>
#include <sys/socket.h>

#include "http/base/pause.hpp"
#include "http/wire/connection.hpp"
#include "store/base/log.hpp"

namespace headway::http {

namespace asio = boost::asio;

class server::listener : public std::enable_shared_from_this<listener> {
public:
  using connection_list = std::vector<std::weak_ptr<connection>>;
  using action = void (connection::*)();

  listener(asio::io_context& context, server_options options, admission admit)
      : context_{context}, acceptor_{asio::make_strand(context)}, bound_{options.listen} {
    try {
      options.inherited ? adopt(*options.inherited) : bind();
      acceptor_.non_blocking(true);
      bound_.port = acceptor_.local_endpoint().port();
    } catch (const boost::system::system_error& error) {
      throw std::runtime_error{
          fmt::format("cannot listen on {}: {}", to_string(bound_), error.code().message())};
    }
    site_->max_body = options.max_body;
    site_->options = std::move(options);
    site_->admit = std::move(admit);
  }

  void start() { asio::co_spawn(acceptor_.get_executor(), accept(shared_from_this()), asio::detached); }

  /// Closing a socket resets the connections that wait in it, unless systemd has it too. So they are taken
  /// first.
  task<> stop_accepting() {
    return asio::co_spawn(acceptor_.get_executor(), accept_the_last(shared_from_this()), asio::use_awaitable);
  }

  void drop_all() {
    site_->stopping = true;
    asio::post(acceptor_.get_executor(), [self = shared_from_this()] { self->acceptor_.close(); });
    have_each(connections(), &connection::close);
  }

  connection_list connections() const {
    const std::scoped_lock lock{site_->mutex};
    return {site_->connections.begin(), site_->connections.end()};
  }

  /// Has each do `what`, if anything, on its strand, again and again, until all have ended or the time is up.
  static task<> see_off(connection_list open, action what, instant latest) {
    while (std::erase_if(open, [](const auto& each) { return each.expired(); }),
           !open.empty() && from_now() < latest) {
      if (what != nullptr) have_each(open, what);
      co_await pause_until(from_now(look_again), {});
    }
  }

  const address& bound() const { return bound_; }
  site& shared() const { return *site_; }

private:
  static constexpr duration look_again{10};
  static constexpr duration wait_for_free_files{10};

  void bind() {
    const asio::ip::tcp::endpoint endpoint =
        *asio::ip::tcp::resolver{context_}.resolve(bound_.host, std::to_string(bound_.port)).begin();
    acceptor_.open(endpoint.protocol());
    acceptor_.set_option(asio::socket_base::reuse_address{true});
    acceptor_.bind(endpoint);
    acceptor_.listen();
  }

  void adopt(int socket) {
    asio::ip::tcp::endpoint endpoint;
    auto size = static_cast<socklen_t>(endpoint.capacity());
    ::getsockname(socket, endpoint.data(), &size);
    acceptor_.assign(endpoint.protocol(), socket);
    bound_.host = endpoint.address().to_string();
  }

  static void have_each(const connection_list& all, action what) {
    for (const auto& each : all)
      if (const auto open = each.lock()) asio::post(open->executor(), [open, what] { (*open.*what)(); });
  }

  static task<> accept_the_last(std::shared_ptr<listener> self) {
    error_code error;
    for (int taken = 0; !error && !self->site_->options.inherited && taken < SOMAXCONN; ++taken) {
      asio::ip::tcp::socket socket{asio::make_strand(self->context_)};
      error = self->acceptor_.accept(socket, error);
      if (!error) connection::start(std::move(socket), self->site_);
    }
    error = self->acceptor_.close(error);
    // A connection that was accepted just before is still on its way to `accept`.
    co_await asio::post(self->acceptor_.get_executor(), asio::use_awaitable);
  }

  static task<> accept(std::shared_ptr<listener> self) {
    for (error_code previous; self->acceptor_.is_open();) {
      error_code error;
      asio::ip::tcp::socket socket{asio::make_strand(self->context_)};
      co_await self->acceptor_.async_accept(socket, asio::redirect_error(asio::use_awaitable, error));
      if (!error) {
        connection::start(std::move(socket), self->site_);
      } else if (self->acceptor_.is_open()) {
        if (error != previous)
          spdlog::warn("cannot accept on {}: {}", to_string(self->bound_), error.message());
        co_await pause_until(from_now(wait_for_free_files), {});
      }
      previous = error;
    }
  }

  asio::io_context& context_;
  asio::ip::tcp::acceptor acceptor_;
  address bound_;
  std::shared_ptr<site> site_ = std::make_shared<site>();
};

server::server(asio::io_context& context, server_options options, admission admit)
    : listener_{std::make_shared<listener>(context, std::move(options), std::move(admit))} {
  listener_->start();
}

server::~server() {  // NOLINT(bugprone-exception-escape): only a failed allocation could throw.
  listener_->drop_all();
}

const address& server::bound() const {
  return listener_->bound();
}

void server::set_max_body(std::size_t bytes) {
  listener_->shared().max_body = bytes;
}

task<> server::drain(duration grace, duration notice) {
  listener_->shared().stopping = true;
  co_await listener::see_off(listener_->connections(), nullptr, from_now(notice));
  co_await listener::see_off(listener_->connections(), &connection::close_if_idle, from_now(grace));
}

task<> server::close(duration grace) {
  constexpr duration last_call{500};
  listener_->shared().stopping = true;
  co_await listener_->stop_accepting();
  co_await listener::see_off(listener_->connections(), &connection::close_if_idle, from_now(last_call));
  co_await listener::see_off(listener_->connections(), &connection::close_unless_handling, from_now(grace));
  listener_->drop_all();
}

}  // namespace headway::http
