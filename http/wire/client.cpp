#include "http/wire/client.hpp"

#include <algorithm>
#include <mutex>
#include <stdexcept>
#include <vector>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/url_view.hpp>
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
  std::string path;
  std::string query;  ///< With its `?`, if there is one.
  std::mutex mutex;   ///< Guards `idle`.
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
    std::string head = message.method + ' ';
    if (message.target.empty())
      head += (path.empty() ? "/" : path) + query;
    else
      head.append(path, 0, path.find_last_not_of('/') + 1);
    for (const unsigned char c : message.target) {
      if (c > 0x20 && c < 0x7f)
        head += static_cast<char>(c);
      else
        head += fmt::format("%{:02X}", c);
    }
    head += fmt::format(" HTTP/1.1\r\nHost: {}\r\n", peer->authority);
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
      if (reused && !reply && reply.error().fault == call_fault::broken && !carrier->heard()) continue;
      self->keep(std::move(carrier));
      co_return reply;
    }
  }
};

std::optional<std::string> url_fault(std::string_view url) {
  const auto parsed = boost::urls::parse_uri(url);
  using boost::urls::scheme;
  if (!parsed || (parsed->scheme_id() != scheme::http && parsed->scheme_id() != scheme::https) ||
      parsed->encoded_host().empty())
    return "is not a URL such as http://HOST:PORT/PATH or https://HOST/PATH";
  if (parsed->has_userinfo()) return "holds a user name or password, which would not be sent";
  if (parsed->has_port() && parsed->port_number() == 0) return "has a port that is not from 1 to 65535";
  return std::nullopt;
}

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
  if (const auto fault = url_fault(base_url)) throw std::invalid_argument{"the server's address " + *fault};
  const boost::urls::url_view url = *boost::urls::parse_uri(base_url);
  const bool secure = url.scheme_id() == boost::urls::scheme::https;
  origin& peer = *state_->peer;
  peer.host = url.host_address();
  peer.port = secure ? "443" : "80";
  if (url.has_port()) peer.port = url.port();
  peer.authority = url.encoded_host_and_port();
  if (secure) peer.tls = verifying_context(options.ca_file);
  peer.options = std::move(options);
  state_->executor = std::move(executor);
  state_->path = url.encoded_path();
  if (url.has_query()) state_->query = '?' + std::string{url.encoded_query()};
}

task<call_result> client::send(request message, std::optional<duration> timeout) const {
  return state::send(state_, std::move(message), timeout.value_or(state_->peer->options.timeout));
}

}  // namespace headway::http
