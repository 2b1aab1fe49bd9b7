#include "http/wire/transfers.hpp"

#include <boost/asio/strand.hpp>

#include "http/base/pause.hpp"

namespace headway::http {
namespace {

namespace asio = boost::asio;

constexpr long max_idle_connections = 256;

struct transfer_end {
  std::stop_source reached;
  CURLcode code = CURLE_ABORTED_BY_CALLBACK;
};

}  // namespace

struct transfers::watched_socket {
  asio::posix::stream_descriptor file;  ///< libcurl owns it, so it is released and never closed.
  int wanted = 0;                       ///< `CURL_POLL_IN` and `CURL_POLL_OUT`
  int awaited = 0;
};

transfers::transfers(const asio::any_io_executor& executor)
    : strand_{asio::make_strand(executor)}, timer_{strand_} {
  curl_multi_setopt(multi_.get(), CURLMOPT_SOCKETFUNCTION, on_socket);
  curl_multi_setopt(multi_.get(), CURLMOPT_SOCKETDATA, this);
  curl_multi_setopt(multi_.get(), CURLMOPT_TIMERFUNCTION, on_timer);
  curl_multi_setopt(multi_.get(), CURLMOPT_TIMERDATA, this);
  curl_multi_setopt(multi_.get(), CURLMOPT_MAXCONNECTS, max_idle_connections);
}

task<CURLcode> transfers::perform(CURL* transfer, std::stop_token abandoned) {
  transfer_end end;
  curl_easy_setopt(transfer, CURLOPT_PRIVATE, &end);
  curl_multi_add_handle(multi_.get(), transfer);
  co_await pause_until(never, end.reached.get_token(), std::move(abandoned));
  curl_multi_remove_handle(multi_.get(), transfer);
  co_return end.code;
}

// NOLINTNEXTLINE(bugprone-exception-escape): nothing may unwind through libcurl, so it ends the program.
int transfers::on_socket(CURL*, curl_socket_t socket, int wanted, void* self, void*) noexcept {
  auto& all = *static_cast<transfers*>(self);
  std::shared_ptr<watched_socket>& watched = all.sockets_[socket];
  if (!watched)
    watched = std::make_shared<watched_socket>(asio::posix::stream_descriptor{all.strand_, socket});
  watched->wanted = wanted;
  if (wanted == CURL_POLL_REMOVE) {
    watched->file.release();
    all.sockets_.erase(socket);
  } else {
    for (const int direction : {CURL_POLL_IN, CURL_POLL_OUT}) all.await_socket(watched, direction);
  }
  return 0;
}

// NOLINTNEXTLINE(bugprone-exception-escape): likewise.
int transfers::on_timer(CURLM*, long in_ms, void* self) noexcept {
  auto& all = *static_cast<transfers*>(self);
  all.timer_.expires_after(duration{in_ms});
  if (in_ms >= 0)
    all.timer_.async_wait([weak = all.weak_from_this()](boost::system::error_code cancelled) {
      if (const auto alive = weak.lock(); alive && !cancelled) alive->advance(CURL_SOCKET_TIMEOUT, 0);
    });
  return 0;
}

void transfers::await_socket(const std::shared_ptr<watched_socket>& socket, int direction) {
  if ((socket->wanted & ~socket->awaited & direction) == 0) return;
  socket->awaited |= direction;
  const bool reads = direction == CURL_POLL_IN;
  socket->file.async_wait(
      reads ? asio::posix::descriptor_base::wait_read : asio::posix::descriptor_base::wait_write,
      [weak = weak_from_this(), socket, direction, reads](boost::system::error_code) {
        socket->awaited &= ~direction;
        const auto alive = weak.lock();
        if (!alive || (socket->wanted & direction) == 0) return;
        alive->advance(socket->file.native_handle(), reads ? CURL_CSELECT_IN : CURL_CSELECT_OUT);
        alive->await_socket(socket, direction);
      });
}

void transfers::advance(curl_socket_t socket, int ready) {
  int left = 0;
  curl_multi_socket_action(multi_.get(), socket, ready, &left);
  while (const CURLMsg* done = curl_multi_info_read(multi_.get(), &left)) {
    transfer_end* end = nullptr;
    curl_easy_getinfo(done->easy_handle, CURLINFO_PRIVATE, &end);
    end->code = done->data.result;
    end->reached.request_stop();
  }
}

}  // namespace headway::http
