#include "tools/headway/server/server.hpp"

#include <atomic>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include <boost/asio/co_spawn.hpp>
#include <spdlog/spdlog.h>

#include "http/console/files.hpp"
#include "http/wire/problem.hpp"
#include "http/wire/server.hpp"
#include "store/base/throttle.hpp"
#include "store/open.hpp"
#include "tools/headway/cli/stop_signals.hpp"
#include "tools/headway/server/greeting.hpp"
#include "tools/headway/server/open_queue.hpp"
#include "tools/headway/server/role.hpp"

namespace headway::server {
namespace {

/// How long requests in flight have to answer once the server is stopping.
constexpr duration stop_grace = std::chrono::seconds{10};

class server_process {
public:
  /// Without a store of its own, it is one of the nodes on a PostgreSQL store.
  server_process(config::settings settings, std::shared_ptr<store::backend> store)
      : settings_{std::move(settings)},
        room_{std::make_shared<http::capacity>(settings_.capacity)},
        counted_{std::make_shared<http::metrics>(settings_.policies())},
        role_{store ? standalone(lend(), std::move(store)) : cluster_node(lend())},
        hooks_{listen(settings_.listen, http::port::hooks)},
        api_{listen(settings_.api_listen, http::port::api)} {}

  int run() {
    const cli::stop_signals signals{context_, [this] { begin_stop(); }};
    role_->start(api_.bound());
    if (!failed_) greet(settings_, hooks_.bound(), api_.bound());
    std::vector<std::jthread> threads;
    for (unsigned n = 1; n < threads_per_role(); ++n) threads.emplace_back([this] { context_.run(); });
    context_.run();
    return failed_ ? 1 : 0;
  }

private:
  server_context lend() {
    return {context_, settings_, counted_, [this](const std::string& cause) { fail(cause); }};
  }

  http::server listen(const http::address& where, http::port entry) {
    const auto on_refusal = [this, entry](const refusal& why, std::string_view path) {
      counted_->refused(why.code);
      // A forge may not send it again, and nothing else keeps a trace of it.
      if (entry == http::port::hooks && path.starts_with("/hooks") && refusal_logs_[why.code].allows())
        spdlog::warn("refused a webhook for {} ({}, logged once a minute): {}", path.substr(0, 100),
                     name_of(why.code), why.detail);
    };
    return {context_,
            {.listen = where, .max_body = settings_.max_body, .room = room_, .on_refusal = on_refusal},
            [this, entry](const http::request& head) { return admit(entry, head); }};
  }

  result<http::handler> admit(http::port entry, const http::request& head) {
    std::optional<http::response> page = probe(head);
    if (!page && entry == http::port::api) page = http::console_file(head);
    return page ? http::answer_with(std::move(*page)) : role_->admit(entry, head);
  }

  std::optional<http::response> probe(const http::request& asked) const {
    const std::string_view path = asked.path();
    if (asked.method != "GET" || (path != "/healthz" && path != "/readyz")) return std::nullopt;
    if (path == "/readyz" && stopping_)
      return http::problem({refusal_code::unavailable, "the server is stopping"});
    const http::node_role now = role_->current();
    if (path == "/readyz" && now == http::node_role::detached)
      return http::problem(
          {refusal_code::unavailable, "this node is detached: it cannot reach the database"});
    return http::json_response(200, fmt::format(R"({{"status":"ok","role":"{}"}})", name_of(now)));
  }

  void fail(const std::string& cause) {
    spdlog::error("{}", cause);
    failed_ = true;
    begin_stop();
  }

  void begin_stop() {
    if (stopping_.exchange(true)) return;
    boost::asio::co_spawn(context_, stop(), [this](const std::exception_ptr&) { context_.stop(); });
  }

  /// Webhooks are taken to the last, since a forge may not send them again.
  http::task<> stop() {
    spdlog::info("stopping");
    co_await role_->wind_down();
    co_await api_.stop(stop_grace);
    co_await hooks_.stop(stop_grace);
    spdlog::info("stopped");
  }

  config::settings settings_;
  boost::asio::io_context context_;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> failed_ = false;
  std::shared_ptr<http::capacity> room_;
  std::shared_ptr<http::metrics> counted_;
  per<refusal_code, throttle> refusal_logs_;
  std::unique_ptr<role> role_;
  http::server hooks_;
  http::server api_;
};

}  // namespace

int run(config::settings settings) {
  if (!settings.store.empty()) return server_process{std::move(settings), nullptr}.run();
  // The store's lock comes first, so that a second server makes no secrets in the first one's folder.
  std::shared_ptr<store::backend> store = store::open({settings.data, settings.max_store});
  config::keep_secrets(settings);
  return server_process{std::move(settings), std::move(store)}.run();
}

}  // namespace headway::server
