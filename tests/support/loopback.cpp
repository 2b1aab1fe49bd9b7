#include "tests/support/loopback.hpp"

#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace headway::test {

running_context::running_context() {
  for (int count = 0; count < 2; ++count)
    threads_.emplace_back([this, busy = boost::asio::make_work_guard(context)] { context.run(); });
}

running_context::~running_context() {
  stop();
}

void running_context::stop() {
  context.stop();
  threads_.clear();
}

raw_socket::raw_socket(std::uint16_t port) : file_{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)} {
  const timeval longest{.tv_sec = 30};
  for (const int wait : {SO_RCVTIMEO, SO_SNDTIMEO})
    ::setsockopt(file_, SOL_SOCKET, wait, &longest, sizeof longest);
  const sockaddr_in peer{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (::connect(file_, reinterpret_cast<const sockaddr*>(&peer), sizeof peer) == 0) return;
  const int cause = errno;
  ::close(file_);
  throw std::system_error{cause, std::generic_category(), "connect"};
}

raw_socket::raw_socket(raw_socket&& other) noexcept
    : file_{std::exchange(other.file_, -1)}, unread_{std::move(other.unread_)} {}

raw_socket::~raw_socket() {
  if (file_ >= 0) ::close(file_);
}

bool raw_socket::send(std::string_view bytes) const {
  while (!bytes.empty()) {
    const auto sent = ::send(file_, bytes.begin(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno == EAGAIN) throw std::system_error{errno, std::generic_category(), "send"};
    if (sent < 0 && errno != EINTR) return false;
    if (sent > 0) bytes.remove_prefix(static_cast<std::size_t>(sent));
  }
  return true;
}

void raw_socket::stop_sending() const {
  ::shutdown(file_, SHUT_WR);
}

std::string raw_socket::read_through(std::string_view end) {
  while (!unread_.contains(end))
    if (!read_more()) return take(unread_.size());
  return take(unread_.find(end) + end.size());
}

std::string raw_socket::read_to_close() {
  while (read_more()) continue;
  return take(unread_.size());
}

std::string raw_socket::read_response() {
  constexpr std::string_view label = "Content-Length: ";
  const std::string head = read_through("\r\n\r\n");
  const std::size_t length =
      head.contains(label) ? std::stoul(head.substr(head.find(label) + label.size())) : 0;
  while (unread_.size() < length && read_more()) continue;
  return head + take(length);
}

bool raw_socket::closed() const {
  pollfd watched{.fd = file_, .events = POLLRDHUP};
  return ::poll(&watched, 1, 0) > 0;
}

bool raw_socket::read_more() {
  std::array<char, 16384> bytes{};
  const auto count = ::recv(file_, bytes.data(), bytes.size(), 0);
  if (count < 0 && errno == EAGAIN) throw std::system_error{errno, std::generic_category(), "receive"};
  if (count > 0) unread_.append(bytes.data(), static_cast<std::size_t>(count));
  return count > 0 || (count < 0 && errno == EINTR);
}

std::string raw_socket::take(std::size_t count) {
  std::string taken = unread_.substr(0, count);
  unread_.erase(0, count);
  return taken;
}

}  // namespace headway::test
