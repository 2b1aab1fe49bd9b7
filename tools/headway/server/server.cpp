#include "tools/headway/server/server.hpp"

#include <atomic>
#include <csignal>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include <boost/asio/co_spawn.hpp>

#include "http/console/files.hpp"
#include "http/wire/problem.hpp"
#include "http/wire/server.hpp"
#include "store/base/log.hpp"
#include "store/base/throttle.hpp"
#include "store/open.hpp"
#include "tools/headway/cli/stop_signals.hpp"
#include "tools/headway/server/greeting.hpp"
#include "tools/headway/server/open_queue.hpp"
#include "tools/headway/server/reloader.hpp"
#include "tools/headway/server/role.hpp"
#include "tools/headway/server/systemd.hpp"

namespace headway::server {
namespace {

/// How long requests in flight have to answer once the server is stopping.
constexpr duration stop_grace = std::chrono::seconds{10};
constexpr duration notice_to_proxies{500};

class server_process {
public:
  /// Without a store of its own, it is one of the nodes on a PostgreSQL store. The ports come first, so that
  /// a webhook waits in them while the store is loaded.
  server_process(const config::flags& given, config::settings settings, std::shared_ptr<store::backend> store,
                 const inherited_sockets& sockets)
      : settings_{std::move(settings)},
        room_{std::make_shared<http::capacity>(settings_.get()->capacity)},
        hooks_{listen(settings_.get()->listen, sockets.hooks, http::port::hooks)},
        api_{listen(settings_.get()->api_listen, sockets.api, http::port::api)},
        role_{store ? standalone(lend(sockets.hooks.has_value()), std::move(store))
                    : cluster_node(lend(true))},
        reloader_{context_, given, settings_, [this](const config::settings& next) { reconfigure(next); }} {}

  int run() {
    const cli::stop_signals signals{context_, [this] { begin_stop(); },
                                    [this] { insisting_.request_stop(); }};
    for (const http::server* port : {&hooks_, &api_})
      if (settings_.get()->open && !http::is_loopback(port->bound().host))
        throw cli::failure{"--open checks no signature or token, so it cannot take the socket " +
                           to_string(port->bound())};
    role_->start(api_.bound());
    if (!failed_) {
      greet(*settings_.get(), hooks_.bound(), api_.bound());
      notify("READY=1");
    }

    std::vector<std::jthread> threads;
    for (unsigned n = 1; n < threads_per_role(); ++n) threads.emplace_back([this] { context_.run(); });
    context_.run();
    return failed_ ? 1 : 0;
  }

private:
  server_context lend(bool port_outlives_us) {
    return {context_,
            settings_,
            counted_,
            hooks_.bound().port,
            port_outlives_us,
            [this](const std::string& cause) { fail(cause); },
            insisting_.get_token(),
            retired_};
  }

  http::server listen(const http::address& where, std::optional<int> inherited, http::port entry) {
    return {context_,
            {.listen = where,
             .max_body = settings_.get()->max_body,
             .room = room_,
             .on_refusal = std::bind_front(&server_process::note_refusal, this, entry),
             .inherited = inherited,
             .watch_peers = entry == http::port::api},
            [this, entry](const http::request& head) { return admit(entry, head); }};
  }

  /// A forge may not send a webhook again, and nothing else keeps a trace of one that was refused.
  void note_refusal(http::port entry, const refusal& why, std::string_view method, std::string_view path) {
    counted_->refused(why.code);
    if (!path.starts_with("/hooks") && (entry != http::port::hooks || method != "POST")) return;
    const auto settings = settings_.get();
    const auto from = http::source_of(settings->sources, {.target = std::string{path}});
    if (method == "POST")
      counted_->webhooks_turned_away.note_refused(from ? (*from)->name : "", why, path, wall_time());
    if (refusal_logs_[why.code].allows())
      spdlog::warn("refused a webhook for {} ({}, logged once a minute): {}", path.substr(0, 100),
                   name_of(why.code), why.detail);
  }

  void reconfigure(const config::settings& next) {
    role_->reconfigure(next, [&] { settings_.set(next); });
    cli::change_logging(next.log);
    room_->set_limits(next.capacity);
    for (http::server* port : {&hooks_, &api_}) port->set_max_body(next.max_body);
  }

  result<http::handler> admit(http::port entry, const http::request& head) {
    if (entry == http::port::api && head.path() == "/v1/reload") return reloader_.admit(head);
    std::optional<http::response> page = probe(head);
    if (!page && entry == http::port::api) page = http::console_file(head);
    return page ? http::answer_with(std::move(*page)) : role_->admit(entry, head);
  }

  std::optional<http::response> probe(const http::request& asked) const {
    const std::string_view path = asked.path();
    if (path != "/healthz" && path != "/readyz") return std::nullopt;
    if (asked.method != "GET") return http::wrong_method({"GET"});
    // A stop may wait for a run for hours, and a balancer must go on sending webhooks meanwhile.
    if (path == "/readyz" && (failed_ || retired_.stop_requested()))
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
    notify("STOPPING=1");
    co_await reloader_.stop();
    co_await role_->wind_down();
    retired_.request_stop();
    co_await api_.drain(stop_grace);
    co_await hooks_.drain(stop_grace, notice_to_proxies);
    co_await api_.close(stop_grace);
    co_await hooks_.close(stop_grace);
    spdlog::info("stopped");
  }

  latest<config::settings> settings_;
  boost::asio::io_context context_;
  std::atomic<bool> stopping_ = false;
  std::stop_source insisting_;
  std::stop_source retired_;
  std::atomic<bool> failed_ = false;
  std::shared_ptr<http::capacity> room_;
  std::shared_ptr<http::metrics> counted_ = std::make_shared<http::metrics>();
  per<refusal_code, throttle> refusal_logs_;
  http::server hooks_;
  http::server api_;
  std::unique_ptr<role> role_;
  reloader reloader_;
};

}  // namespace

int run(const config::flags& given) {
  // Until there is something to reload, the signal must not end the server.
  std::signal(SIGUSR1, SIG_IGN);
  const inherited_sockets sockets = take_sockets();
  config::settings settings = config::load(given);
  cli::start_logging(settings.log);
  // The store's lock comes first, so that a second server makes no secrets in the first one's folder.
  std::shared_ptr<store::backend> store =
      settings.store.empty() ? store::open({settings.data, settings.max_store}) : nullptr;
  config::keep_secrets(settings);
  return server_process{given, std::move(settings), std::move(store), sockets}.run();
}

}  // namespace headway::server
