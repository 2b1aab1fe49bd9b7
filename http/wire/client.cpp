#include "http/wire/client.hpp"

#include <algorithm>
#include <mutex>
#include <stdexcept>
#include <vector>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <fmt/core.h>

#include "http/wire/channel.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

namespace asio = boost::asio;

constexpr std::size_t max_idle_channels = 256;
/// A firewall may forget an idle connection without telling either end, and a call on it would hang.
constexpr std::chrono::seconds max_idle_time{60};

asio::ssl::context verifying_context(const std::filesystem::path& ca_file) {
  asio::ssl::context tls{asio::ssl::context::tls_client};
  SSL_CTX_set_min_proto_version(tls.native_handle(), TLS1_2_VERSION);
  tls.set_verify_mode(asio::ssl::verify_peer);
  if (ca_file.empty())
    tls.set_default_verify_paths();
  else if (error_code error; tls.load_verify_file(ca_file, error))
    throw std::invalid_argument{
        fmt::format("cannot read PEM certificates from {}", printable(ca_file.string()))};
  return tls;
}

}  // namespace

struct client::state {
  using clock = std::chrono::steady_clock;

  asio::any_io_executor executor;
  std::shared_ptr<origin> peer = std::make_shared<origin>();
  std::mutex mutex;  ///< Guards `idle`.
  std::vector<std::pair<std::shared_ptr<channel>, clock::time_point>> idle;

  std::shared_ptr<channel> take_idle() {
    const std::scoped_lock lock{mutex};
    while (!idle.empty()) {
      auto [latest, since] = std::move(idle.back());
      idle.pop_back();
      if (clock::now() - since < max_idle_time && latest->is_quiet()) return latest;
    }
    return nullptr;
  }

  void keep(std::shared_ptr<channel> used) {
    const std::scoped_lock lock{mutex};
    if (used->reusable() && idle.size() < max_idle_channels) idle.emplace_back(std::move(used), clock::now());
  }

  std::string head_of(const request& message) const {
    const std::string& path = peer->base.path;
    std::string head = message.method + ' ';
    if (message.target.empty())
      head += (path.empty() ? "/" : path) + peer->base.query;
    else
      head.append(path, 0, path.find_last_not_of('/') + 1);
    for (const unsigned char c : message.target) {
      if (c > 0x20 && c < 0x7f)
        head += static_cast<char>(c);
      else
        head += fmt::format("%{:02X}", c);
    }
    head += fmt::format(" HTTP/1.1\r\nHost: {}\r\n", peer->base.authority);
    if (!find_header(message.headers, "User-Agent")) head += "User-Agent: headway\r\n";
    const bool bare = message.body.empty() && (message.method == "GET" || message.method == "HEAD");
    append_headers(head, message.headers, bare ? std::nullopt : std::optional{message.body.size()});
    return head;
  }

  static task<call_result> send(std::shared_ptr<state> self, request message, duration timeout) {
    const auto deadline = clock::now() + timeout;
    const std::string head = self->head_of(message);
    for (auto carrier = self->take_idle();; carrier = nullptr) {
      if (message.abandoned.stop_requested())
        co_return std::unexpected{call_error{call_fault::abandoned, "the call was abandoned"}};
      const bool reused = carrier != nullptr;
      if (!reused) carrier = std::make_shared<channel>(self->executor, self->peer);
      call_result reply = co_await asio::co_spawn(carrier->executor(), carrier->call(head, message, deadline),
                                                  asio::use_awaitable);
      const bool stale = reused && !reply && reply.error().fault == call_fault::broken && !carrier->heard();
      if (stale && self->peer->options.resend) continue;
      self->keep(std::move(carrier));
      co_return reply;
    }
  }
};

std::optional<std::string> ca_file_fault(const std::filesystem::path& file) {
  try {
    verifying_context(file);
    return std::nullopt;
  } catch (const std::invalid_argument& error) {
    return fmt::format("is unusable: {}", error.what());
  }
}

client::client(asio::any_io_executor executor, std::string_view base_url, client_options options)
    : state_{std::make_shared<state>()} {
  auto base = parse_url(base_url);
  if (!base) throw std::invalid_argument{"the server's address " + base.error()};
  origin& peer = *state_->peer;
  if (base->secure) peer.tls = verifying_context(options.ca_file);
  peer.base = std::move(*base);
  peer.options = std::move(options);
  state_->executor = std::move(executor);
}

task<call_result> client::send(request message, std::optional<duration> timeout) const {
  return state::send(state_, std::move(message), timeout.value_or(state_->peer->options.timeout));
}

}  // namespace headway::http
