// The client's side of one connection. Nothing outside this folder includes it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>

#include "http/wire/client.hpp"
#include "http/wire/framing.hpp"

namespace headway::http {

/// The server that a client calls.
struct origin {
  url base;
  std::optional<boost::asio::ssl::context> tls;
  client_options options;
};

/// Carries one call at a time. All but `executor` and `is_quiet` must be called on its strand.
class channel : public std::enable_shared_from_this<channel> {
public:
  channel(const boost::asio::any_io_executor& executor, std::shared_ptr<origin> peer);

  /// Connects if need be. `head` and the message must live until the call ends.
  task<call_result> call(std::string_view head, const request& message,
                         std::chrono::steady_clock::time_point deadline);

  /// After a call: whether the server will take another, and whether any byte of a reply came.
  bool reusable() const { return reusable_; }
  bool heard() const { return heard_; }
  /// Between calls: the server has neither closed the connection nor sent anything.
  bool is_quiet();
  const boost::asio::any_io_executor& executor() const { return strand_; }

private:
  task<error_code> connect();
  task<error_code> resolve(boost::asio::ip::tcp::resolver::results_type& found);
  task<error_code> handshake();
  task<error_code> write(std::string_view head, std::string_view body);
  task<error_code> read(message_parser<false>& parser);
  void interrupt(call_fault why);
  call_error explain(error_code error, bool connected);

  boost::asio::any_io_executor strand_;
  std::shared_ptr<origin> origin_;
  boost::asio::ip::tcp::socket socket_;
  std::optional<boost::asio::ssl::stream<boost::asio::ip::tcp::socket&>> tls_;
  boost::asio::steady_timer deadline_;
  boost::asio::steady_timer resolving_;  ///< Cancelled to end the wait for a name.
  unsigned calls_ = 0;  ///< Ended so far, which tells a late interruption from a current one.
  std::optional<call_fault> interrupted_;
  bool reusable_ = false;
  bool heard_ = false;
  read_buffer buffer_;
};

}  // namespace headway::http
