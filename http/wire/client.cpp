#include "http/wire/client.hpp"

#include <array>
#include <stdexcept>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <fmt/format.h>
#include <openssl/x509_vfy.h>

#include "http/wire/framing.hpp"
#include "http/wire/transfers.hpp"
#include "http/wire/url.hpp"
#include "store/base/system.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

/// A firewall may forget an idle connection without telling either end, and a call on it would hang.
constexpr long max_idle_seconds = 60;
constexpr long max_redirects = 3;

std::string url_for(const url& base, std::string_view target) {
  if (target.empty()) return base.origin() + base.path + base.query;
  std::string whole = base.origin() + base.path.substr(0, base.path.find_last_not_of('/') + 1);
  for (const char c : target) whole += c > ' ' && c < 0x7f ? std::string{c} : '%' + to_hex({&c, 1});
  return whole;
}

/// One request and its reply, as a libcurl transfer.
class exchange {
public:
  exchange(const url& base, const client_options& options, const request& message, std::string_view body,
           duration timeout)
      : peer_{base.authority}, options_{options} {
    set(CURLOPT_URL, url_for(base, message.target).c_str());
    set(CURLOPT_PATH_AS_IS, 1L);
    set(CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
    set(CURLOPT_TIMEOUT_MS, std::max<long>(1, timeout.count()));
    set(CURLOPT_MAXAGE_CONN, max_idle_seconds);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_QUICK_EXIT, 1L);  // A call that ends does not wait for the look-up of a name.
    set(CURLOPT_ERRORBUFFER, cause_.data());
    set(CURLOPT_WRITEFUNCTION, on_body);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_PREREQFUNCTION, on_connected);
    set(CURLOPT_PREREQDATA, this);
    if (is_loopback(base.server.host)) set(CURLOPT_PROXY, "");
    set(CURLOPT_FOLLOWLOCATION, long{options.follow_redirects});
    set(CURLOPT_MAXREDIRS, max_redirects);
    set(CURLOPT_REDIR_PROTOCOLS_STR, base.secure ? "https" : "http");
    if (base.secure) set_trust();
    set_message(message, body);
  }

  CURL* transfer() const { return easy_.get(); }

  call_result result_of(CURLcode code) {
    const auto fault = [&]<class... T>(call_fault kind, fmt::format_string<const std::string&, T...> text,
                                       T&&... more) {
      return std::unexpected{call_error{kind, fmt::format(text, peer_, std::forward<T>(more)...)}};
    };
    const char* const cause = cause_[0] != 0 ? cause_.data() : curl_easy_strerror(code);
    if (code == CURLE_OK || (too_long_ && options_.truncate_reply)) return take_reply();
    if (too_long_)
      return fault(call_fault::broken, "the reply from {} is over the {} limit",
                   format_size(options_.max_reply));
    if (code == CURLE_UNSUPPORTED_PROTOCOL && sends_ > 0)
      return fault(call_fault::broken, "{} redirects to {}", why_not_followed());
    if (sends_ > 1 && !options_.resend) return fault(call_fault::broken, "{} closed the connection");
    if (code == CURLE_ABORTED_BY_CALLBACK)
      return fault(call_fault::abandoned, "the call to {} was abandoned");
    if (sends_ == 0 || (code == CURLE_COULDNT_CONNECT && options_.resend))
      return fault(call_fault::unreachable, "cannot reach {}: {}", why_unreachable(code, cause));
    if (code == CURLE_OPERATION_TIMEDOUT) return fault(call_fault::timed_out, "{} did not answer in time");
    return fault(call_fault::broken, "no whole reply from {}: {}", cause);
  }

private:
  void set(CURLoption option, auto value) const { curl_easy_setopt(easy_.get(), option, value); }

  /// libcurl by itself does not heed OpenSSL's two variables.
  void set_trust() const {
    set(CURLOPT_SSLVERSION, long{CURL_SSLVERSION_TLSv1_2});
    if (!options_.ca_file.empty()) {
      set(CURLOPT_CAINFO, options_.ca_file.c_str());
      set(CURLOPT_CAPATH, nullptr);
      return;
    }
    if (const auto file = environment_variable("SSL_CERT_FILE")) set(CURLOPT_CAINFO, file->c_str());
    if (const auto folder = environment_variable("SSL_CERT_DIR")) set(CURLOPT_CAPATH, folder->c_str());
  }

  void set_message(const request& message, std::string_view body) {
    if (message.method == "HEAD") {
      set(CURLOPT_NOBODY, 1L);
    } else if (message.method != "GET" || !body.empty()) {
      set(CURLOPT_CUSTOMREQUEST, message.method.c_str());
      set(CURLOPT_POSTFIELDSIZE_LARGE, curl_off_t{std::ssize(body)});
      set(CURLOPT_POSTFIELDS, body.empty() ? "" : body.begin());
    }
    const auto add = [this](const std::string& line) {
      headers_.reset(curl_slist_append(headers_.release(), line.c_str()));
    };
    // To libcurl, `Name:` drops a header of its own making, and `Name;` is an empty one.
    for (const char* unasked : {"Accept:", "Content-Type:", "Expect:"}) add(unasked);
    for (const auto& [name, value] : message.headers)
      if (!is_framing(name))
        add(on_one_line(is_blank(value) ? name + ';' : fmt::format("{}: {}", name, value)));
    set(CURLOPT_USERAGENT, "headway");
    set(CURLOPT_HTTPHEADER, headers_.get());
  }

  /// Comes before each sending of the request, also when libcurl repeats it on a new connection.
  static int on_connected(void* self, char*, char*, int, int) {
    auto& call = *static_cast<exchange*>(self);
    return ++call.sends_ > 1 && !call.options_.resend ? CURL_PREREQFUNC_ABORT : CURL_PREREQFUNC_OK;
  }

  static std::size_t on_body(const char* bytes, std::size_t, std::size_t count, void* self) {
    auto& call = *static_cast<exchange*>(self);
    const std::size_t room = call.options_.max_reply - call.reply_.body.size();
    call.reply_.body.append(bytes, std::min(count, room));
    call.too_long_ = count > room;
    return std::min(count, room);
  }

  std::string why_unreachable(CURLcode code, const char* cause) const {
    long number = 0;
    curl_easy_getinfo(easy_.get(), CURLINFO_OS_ERRNO, &number);
    if (code == CURLE_OPERATION_TIMEDOUT) return "no answer in time";
    if (code == CURLE_PEER_FAILED_VERIFICATION)
      return fmt::format("its certificate is not trusted: {}", cause);
    return code == CURLE_COULDNT_CONNECT && number != 0
               ? std::generic_category().message(static_cast<int>(number))
               : cause;
  }

  std::string why_not_followed() const {
    const char* target = nullptr;
    curl_easy_getinfo(easy_.get(), CURLINFO_EFFECTIVE_URL, &target);
    const auto to = parse_url(target != nullptr ? target : "");
    if (!to) return "what is neither http nor https";
    return to->origin() + (to->secure ? "; begin the URL with https://, so that no token is sent unencrypted"
                                      : ", which is not encrypted; set the server's own address to https://");
  }

  response take_reply() {
    long status = 0;
    curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &status);
    reply_.status = static_cast<int>(status);
    for (curl_header* each = nullptr;
         (each = curl_easy_nextheader(easy_.get(), CURLH_HEADER, -1, each)) != nullptr;)
      reply_.headers.emplace_back(each->name, each->value);
    return std::move(reply_);
  }

  const std::string& peer_;
  const client_options& options_;
  response reply_;
  int sends_ = 0;
  bool too_long_ = false;
  std::array<char, CURL_ERROR_SIZE> cause_{};
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace

struct client::state {
  url base;
  client_options options;
  std::shared_ptr<transfers> pool;

  static task<call_result> send(std::shared_ptr<const state> self, request message,
                                std::optional<std::string_view> body, duration timeout) {
    exchange call{self->base, self->options, message, body.value_or(message.body), timeout};
    CURLcode code = CURLE_ABORTED_BY_CALLBACK;
    if (!message.abandoned.stop_requested())
      code = co_await self->pool->perform(call.transfer(), message.abandoned);
    co_return call.result_of(code);
  }
};

std::optional<std::string> ca_file_fault(const std::filesystem::path& file) {
  const std::unique_ptr<X509_STORE, decltype(&X509_STORE_free)> trusted{X509_STORE_new(), X509_STORE_free};
  if (X509_STORE_load_file(trusted.get(), file.c_str()) == 1) return std::nullopt;
  return fmt::format("is unusable: cannot read PEM certificates from {}", printable(file.string()));
}

client::client(boost::asio::any_io_executor executor, std::string_view base_url, client_options options) {
  auto base = parse_url(base_url);
  if (!base) throw std::invalid_argument{"the server's address " + base.error()};
  if (const auto fault =
          base->secure && !options.ca_file.empty() ? ca_file_fault(options.ca_file) : std::nullopt)
    throw std::invalid_argument{"ca_file " + *fault};
  state_ =
      std::make_shared<state>(std::move(*base), std::move(options), std::make_shared<transfers>(executor));
}

task<call_result> client::send(request message, std::optional<duration> timeout) const {
  return co_spawn(
      state_->pool->strand(),
      state::send(state_, std::move(message), std::nullopt, timeout.value_or(state_->options.timeout)),
      boost::asio::use_awaitable);
}

task<call_result> client::send(request head, std::string_view body) const {
  return co_spawn(state_->pool->strand(), state::send(state_, std::move(head), body, state_->options.timeout),
                  boost::asio::use_awaitable);
}

}  // namespace headway::http
