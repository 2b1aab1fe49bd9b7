#include "tools/serve/server.hpp"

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
#include "store/open.hpp"
#include "tools/cli/stop_signals.hpp"
#include "tools/serve/greeting.hpp"
#include "tools/serve/node.hpp"
#include "tools/serve/role.hpp"

namespace headway::serve {
namespace {

/// How long requests in flight have to answer once the server is stopping.
constexpr duration stop_grace = std::chrono::seconds{10};

/// A request that is answered on the spot, to anybody.
using public_page = std::function<std::optional<http::response>(const http::request&)>;

http::task<http::response> at_once(http::response answer) {
  co_return answer;
}

std::vector<lane_policy> policies_in(const config::settings& settings) {
  std::vector<lane_policy> policies;
  policies.reserve(settings.lanes.size());
  for (const config::lane_settings& lane : settings.lanes) policies.push_back(lane.policy);
  return policies;
}

class server_process {
public:
  /// Without a store of its own, it is one of the nodes on a PostgreSQL store.
  server_process(config::settings settings, std::shared_ptr<store::backend> store)
      : settings_{std::move(settings)},
        room_{std::make_shared<http::capacity>(settings_.capacity)},
        counted_{std::make_shared<http::metrics>(policies_in(settings_))},
        role_{store ? standalone(lend(), std::move(store)) : member(lend())},
        hooks_{listen(settings_.listen, http::port::hooks,
                      [this](const http::request& asked) { return probe(asked); })},
        api_{listen(settings_.api_listen, http::port::api, [this](const http::request& asked) {
          auto answer = probe(asked);
          return answer ? answer : http::console_file(asked);
        })} {}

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
  premises lend() {
    return {context_, settings_, counted_, [this](const std::string& cause) { fail(cause); }};
  }

  http::server listen(const http::address& where, http::port entry, const public_page& open_to_all) {
    http::server_options options{.listen = where, .max_body = settings_.max_body, .room = room_};
    options.gate = [this, entry, open_to_all](const http::request& head) {
      return open_to_all(head) ? result<void>{} : role_->admit(entry, head);
    };
    options.on_refusal = [this](refusal_code code) { counted_->refused(code); };
    return {context_, std::move(options), [this, entry, open_to_all](http::request asked) {
              auto answer = open_to_all(asked);
              return answer ? at_once(std::move(*answer)) : role_->respond(entry, std::move(asked));
            }};
  }

  std::optional<http::response> probe(const http::request& asked) const {
    const std::string_view path = std::string_view{asked.target}.substr(0, asked.target.find('?'));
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

}  // namespace headway::serve
