#include "http/wire/channel.hpp"

#include <array>
#include <cerrno>

#include <boost/asio/post.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>
#include <fcntl.h>
#include <fmt/core.h>
#include <openssl/x509v3.h>
#include <sys/socket.h>

#include "store/base/text.hpp"

namespace headway::http {
namespace {

namespace asio = boost::asio;

auto noting(error_code& error) {
  return asio::redirect_error(asio::use_awaitable, error);
}

}  // namespace

channel::channel(const asio::any_io_executor& executor, std::shared_ptr<origin> peer)
    : strand_{asio::make_strand(executor)},
      origin_{std::move(peer)},
      socket_{strand_},
      deadline_{strand_},
      resolving_{strand_} {}

task<call_result> channel::call(std::string_view head, const request& message,
                                std::chrono::steady_clock::time_point deadline) {
  const auto end_call = [weak = weak_from_this(), call = calls_](call_fault why) {
    if (const auto self = weak.lock(); self && self->calls_ == call) self->interrupt(why);
  };
  deadline_.expires_at(deadline);
  deadline_.async_wait([end_call](error_code) { end_call(call_fault::timed_out); });
  const std::stop_callback on_abandon{message.abandoned, [end_call, strand = strand_] {
                                        asio::post(strand, [end_call] { end_call(call_fault::abandoned); });
                                      }};
  heard_ = false;

  error_code error;
  if (!socket_.is_open()) error = co_await connect();
  const bool connected = !error;
  std::optional<message_parser<false>> parser;
  // A server that refuses a body may close before it has all of it, and its reply is still worth reading.
  error_code unsent;
  if (connected) unsent = co_await write(head, message.body);
  while (!error && (!parser || parser->status / 100 == 1)) {
    parser.emplace().skip(message.method == "HEAD");
    error = co_await read(*parser);
  }
  ++calls_;
  deadline_.cancel();

  reusable_ = !error && !unsent && !interrupted_ && parser->keep_alive() && buffer_.size() == 0;
  const bool cut = error == boost::beast::http::error::body_limit && origin_->options.truncate_reply;
  if (error && !cut) co_return std::unexpected{explain(error, connected)};
  if (cut) parser->body.resize(origin_->options.max_reply);
  co_return response{parser->status, std::move(parser->headers), std::move(parser->body)};
}

bool channel::is_quiet() {
  char next = 0;
  return ::recv(socket_.native_handle(), &next, 1, MSG_PEEK | MSG_DONTWAIT) < 0 && errno == EAGAIN;
}

task<error_code> channel::connect() {
  asio::ip::tcp::resolver::results_type found;
  error_code error = co_await resolve(found);
  for (const auto& each : found) {
    if (interrupted_) co_return asio::error::operation_aborted;
    error = socket_.close(error);
    if (socket_.open(each.endpoint().protocol(), error)) continue;
    ::fcntl(socket_.native_handle(), F_SETFD, FD_CLOEXEC);
    co_await socket_.async_connect(each.endpoint(), noting(error));
    if (!error) break;
  }
  if (!error) error = socket_.set_option(asio::ip::tcp::no_delay{true}, error);
  if (!error && origin_->tls) error = co_await handshake();
  co_return error;
}

/// The system's look-up cannot be interrupted, so it is left to finish on its own when a call ends.
task<error_code> channel::resolve(asio::ip::tcp::resolver::results_type& found) {
  using results = asio::ip::tcp::resolver::results_type;
  const std::string& host = origin_->base.server.host;
  const std::string port = std::to_string(origin_->base.server.port);
  asio::ip::tcp::resolver resolver{strand_};
  // An address must not queue behind the look-up of a name, which may hang.
  error_code error;
  found = resolver.resolve(host, port, asio::ip::resolver_base::numeric_host, error);
  if (!error) co_return error;

  const auto answer =
      std::make_shared<std::pair<error_code, results>>(asio::error::operation_aborted, results{});
  resolver.async_resolve(host, port,
                         [answer, weak = weak_from_this()](error_code outcome, results addresses) {
                           *answer = {outcome, std::move(addresses)};
                           if (const auto self = weak.lock()) self->resolving_.cancel();
                         });
  resolving_.expires_at(asio::steady_timer::time_point::max());
  co_await resolving_.async_wait(noting(error));
  found = answer->second;
  co_return answer->first;
}

task<error_code> channel::handshake() {
  SSL* const session = tls_.emplace(socket_, *origin_->tls).native_handle();
  const char* const host = origin_->base.server.host.c_str();
  const bool named = X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(session), host) != 1;
  if (named && (SSL_set1_host(session, host) != 1 || SSL_set_tlsext_host_name(session, host) != 1))
    co_return asio::error::invalid_argument;
  error_code error;
  co_await tls_->async_handshake(asio::ssl::stream_base::client, noting(error));
  co_return error;
}

task<error_code> channel::write(std::string_view head, std::string_view body) {
  const std::array<asio::const_buffer, 2> bytes{asio::buffer(head), asio::buffer(body)};
  error_code error;
  if (tls_)
    co_await asio::async_write(*tls_, bytes, noting(error));
  else
    co_await asio::async_write(socket_, bytes, noting(error));
  co_return error;
}

task<error_code> channel::read(message_parser<false>& parser) {
  while (true) {
    error_code error = parser.feed(buffer_);
    if (!error && parser.is_header_done() && !parser.is_done()) error = parser.feed(buffer_);
    if (parser.body.size() > origin_->options.max_reply) error = boost::beast::http::error::body_limit;
    if (error || parser.is_done()) co_return error;

    if (tls_)
      buffer_.commit(co_await tls_->async_read_some(free_space(buffer_), noting(error)));
    else
      buffer_.commit(co_await socket_.async_read_some(free_space(buffer_), noting(error)));
    heard_ = heard_ || buffer_.size() > 0;
    const bool ended = error == asio::error::eof || error == asio::ssl::error::stream_truncated;
    if (ended && parser.need_eof()) co_return error_code{};
    if (error) co_return error;
  }
}

void channel::interrupt(call_fault why) {
  if (!interrupted_) interrupted_ = why;
  resolving_.cancel();
  error_code ignored;
  ignored = socket_.close(ignored);
}

call_error channel::explain(error_code error, bool connected) {
  const std::string& peer = origin_->base.authority;
  if (interrupted_ == call_fault::abandoned)
    return {call_fault::abandoned, fmt::format("the call to {} was abandoned", peer)};
  if (!connected) {
    std::string cause = interrupted_ ? "no answer in time" : error.message();
    if (const long verdict = tls_ ? SSL_get_verify_result(tls_->native_handle()) : X509_V_OK;
        verdict != X509_V_OK)
      cause = fmt::format("its certificate is not trusted: {}", X509_verify_cert_error_string(verdict));
    return {call_fault::unreachable, fmt::format("cannot reach {}: {}", peer, cause)};
  }
  if (interrupted_) return {call_fault::timed_out, fmt::format("{} did not answer in time", peer)};
  if (error == boost::beast::http::error::body_limit)
    return {call_fault::broken, fmt::format("the reply from {} is over the {} limit", peer,
                                            format_size(origin_->options.max_reply))};
  return {call_fault::broken, fmt::format("no whole reply from {}: {}", peer, error.message())};
}

}  // namespace headway::http
