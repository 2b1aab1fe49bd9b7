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
#include <spdlog/spdlog.h>

#include "http/wire/connection.hpp"
#include "http/wire/pause.hpp"

namespace headway::http {

namespace asio = boost::asio;

class server::listener : public std::enable_shared_from_this<listener> {
public:
  listener(asio::io_context& context, server_options options, admission admit)
      : context_{context}, acceptor_{asio::make_strand(context)}, bound_{options.listen} {
    try {
      const asio::ip::tcp::endpoint endpoint =
          *asio::ip::tcp::resolver{context}.resolve(bound_.host, std::to_string(bound_.port)).begin();
      acceptor_.open(endpoint.protocol());
      acceptor_.set_option(asio::socket_base::reuse_address{true});
      acceptor_.bind(endpoint);
      acceptor_.listen();
      bound_.port = acceptor_.local_endpoint().port();
    } catch (const boost::system::system_error& error) {
      throw std::runtime_error{
          fmt::format("cannot listen on {}: {}", to_string(bound_), error.code().message())};
    }
    site_->options = std::move(options);
    site_->admit = std::move(admit);
  }

  void start() { asio::co_spawn(acceptor_.get_executor(), accept(shared_from_this()), asio::detached); }

  /// Stops accepting, and has each connection do `what` on its strand.
  void shut(void (connection::*what)()) {
    site_->stopping = true;
    asio::post(acceptor_.get_executor(), [self = shared_from_this()] { self->acceptor_.close(); });
    for (const auto& each : connections())
      if (const auto open = each.lock()) asio::post(open->executor(), [open, what] { (*open.*what)(); });
  }

  std::vector<std::weak_ptr<connection>> connections() const {
    const std::scoped_lock lock{site_->mutex};
    return {site_->connections.begin(), site_->connections.end()};
  }

  const address& bound() const { return bound_; }

  /// Is stopped once it has been shut and its last connection has ended.
  std::stop_token emptied() const {
    if (connections().empty()) site_->emptied.request_stop();
    return site_->emptied.get_token();
  }

private:
  static constexpr duration wait_for_free_files{10};

  static task<> accept(std::shared_ptr<listener> self) {
    for (error_code previous; !self->site_->stopping;) {
      error_code error;
      asio::ip::tcp::socket socket{asio::make_strand(self->context_)};
      co_await self->acceptor_.async_accept(socket, asio::redirect_error(asio::use_awaitable, error));
      if (!error) {
        connection::start(std::move(socket), self->site_);
      } else if (!self->site_->stopping) {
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
  listener_->shut(&connection::close);
}

const address& server::bound() const {
  return listener_->bound();
}

task<> server::stop(duration grace) {
  listener_->shut(&connection::close_if_idle);
  co_await pause_until(from_now(grace), listener_->emptied());
  listener_->shut(&connection::close);
}

}  // namespace headway::http
