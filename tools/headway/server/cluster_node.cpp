// A node stands by until it wins the leader lock, is active for a period, and then stands by again.
#include <algorithm>
#include <future>
#include <mutex>
#include <thread>
#include <utility>

#include "http/base/pause.hpp"
#include "http/metrics/exposition.hpp"
#include "http/wire/problem.hpp"
#include "store/base/any_stop.hpp"
#include "store/base/log.hpp"
#include "store/base/text.hpp"
#include "store/ledger.hpp"
#include "store/meta.hpp"
#include "store/postgres/backend.hpp"
#include "tools/headway/config/job_host.hpp"
#include "tools/headway/server/active_period.hpp"

namespace headway::server {
namespace {

namespace pg = store::postgres;
using steady = std::chrono::steady_clock;

/// Requests are held while the database restarts. Once it has been away for longer, they are refused at once.
constexpr duration max_held_outage = std::chrono::seconds{5};
/// How long a node that is stopping waits to see its successor.
constexpr duration max_handover = std::chrono::seconds{2};

std::string advertised(const config::settings& settings, const http::address& api) {
  if (!settings.advertise.empty()) return settings.advertise;
  if (api.host == "0.0.0.0" || api.host == "::")
    throw cli::failure{
        fmt::format("the other nodes cannot reach this one at {}; set advertise, as in "
                    "--advertise http://10.0.0.5:{}",
                    to_string(api), api.port)};
  return "http://" + to_string(api);
}

/// So that what is missing fails the start or the reload, and not a takeover.
void check_machine(const config::settings& settings) {
  for (const config::lane_settings& lane : settings.lanes) config::check_machine_for(lane, settings);
}

/// Likewise for a store that another node is using. Throws `store::failure`.
void check_store(const pg::database& at, const config::settings& settings) {
  const std::unique_ptr<store::backend> shared = pg::open_to_read(at, settings.max_store);
  store::view stored{*shared};
  store::expect_usable(stored);
  const std::map<lane_name, lane_record> lanes = stored.lanes();
  for (const config::lane_settings& each : settings.lanes)
    if (const auto found = lanes.find(each.policy.name); found != lanes.end())
      store::expect_kind(found->first, found->second, each.policy.kind, false);
}

class cluster_role final : public role {
public:
  explicit cluster_role(server_context given)
      : given_{std::move(given)},
        database_{given_.settings.get()->store},
        front_{given_.context.get_executor(), relay_options_for(*given_.settings.get())} {}

  void start(const http::address& api) override {
    check_machine(*given_.settings.get());
    const store::member self{id_, advertised(*given_.settings.get(), api), HEADWAY_VERSION, wall_time()};
    elector_.emplace(database_, self, [this](const pg::election_view& now) { follow(now); });
    turns_ = std::jthread{[this] { take_turns(stopping_.get_token()); }};
    any_stop{has_role_.get_token(), given_.retired.get_token()}.wait();
  }

  http::node_role current() const override {
    if (const auto node = front_.local(); node && node->certain()) return http::node_role::active;
    const pg::election_view now = elector_->current();
    const bool attached = now.trouble.empty() && steady::now() - now.read_at < store::leader_period;
    return attached ? http::node_role::standby : http::node_role::detached;
  }

  result<http::handler> admit(http::port entry, const http::request& head) override {
    if (auto admitted = front_.admit(entry, head); !admitted)
      return std::unexpected{std::move(admitted.error())};
    if (entry == http::port::api && head.method == "GET" && head.path() == "/metrics")
      return [this](http::request message) { return own_metrics(std::move(message)); };
    return [this, entry](http::request message) { return front_.respond(entry, std::move(message)); };
  }

  void reconfigure(const config::settings& next, const std::function<void()>& taken) override {
    const std::scoped_lock lock{changing_};
    check_machine(next);
    active_ ? active_->reconfigure(next) : check_store(database_, next);
    front_.reconfigure(relay_options_for(next));
    taken();
  }

  http::task<> wind_down() override {
    stopping_.request_stop();
    follow(elector_->current());
    co_await pause_until(never, given_.retired.get_token());

    // Until each standby has seen the successor, it may send requests here, which must not be cut off.
    if (handed_over_ && has_company(elector_->current())) {
      co_await pause_until(from_now(max_handover), succeeded_.get_token());
      co_await pause_until(from_now(2 * pg::round_interval), {});
    }
    front_.end_waits();
  }

private:
  http::relay_options relay_options_for(const config::settings& settings) const {
    return {.node_id = id_,
            .access = {settings.tokens, settings.open},
            .sources = settings.sources,
            .routes = all_routes(settings, given_, http::nodes_route({})),
            .max_reply = 2 * settings.max_body + http::relay_options{}.max_reply};
  }

  /// A node that could not take over must not pass for a standby. Each new active node may have brought
  /// lanes.
  void check_could_take_over(std::int64_t epoch) {
    if (stopping_.stop_requested() || checked_in_.exchange(epoch) == epoch) return;
    try {
      check_store(database_, *given_.settings.get());
    } catch (const pg::outage&) {
      checked_in_ = 0;
    } catch (const std::exception& cause) {
      given_.fail(fmt::format("cannot stand by: {}", cause.what()));
    }
  }

  bool has_company(const pg::election_view& now) const {
    return std::ranges::any_of(now.latest.nodes,
                               [&](const store::member& x) { return x.id != id_ && x.present(); });
  }

  void follow(const pg::election_view& now) {
    const bool last_to_leave = stopping_.stop_requested() && !has_company(now);
    front_.follow(now.latest.active, last_to_leave ? steady::time_point{} : now.read_at + max_held_outage);
    const bool another_is_active = !now.latest.active.expired && now.latest.active.holder != id_;
    if (another_is_active && now.trouble.empty()) check_could_take_over(now.latest.active.epoch);
    if (another_is_active || !now.trouble.empty()) has_role_.request_stop();
    if (another_is_active && stopping_.stop_requested()) succeeded_.request_stop();
  }

  void take_turns(const std::stop_token& stop) {
    // Commands of a lost period may take long to end, and the next does not wait for that.
    std::vector<std::future<void>> finishing;
    while (const std::shared_ptr<pg::leadership> held =
               stop.stop_requested() ? nullptr : elector_->win(stop)) {
      std::unique_ptr<active_period> active = become_active(held);
      if (!active) continue;
      const bool still_leads = active->outlasts(stop);
      forget_active();
      if (still_leads) {
        active->finish();
        handed_over_ = true;
      } else {
        spdlog::warn("no longer active: epoch {} is over", held->epoch());
        active->withdraw();
        std::erase_if(finishing, [](const std::future<void>& x) {
          return x.wait_for(duration{}) == std::future_status::ready;
        });
        finishing.push_back(std::async(
            std::launch::async, [](std::unique_ptr<active_period> lost) { lost->finish(); },
            std::move(active)));
      }
    }
    finishing.clear();
    given_.retired.request_stop();
  }

  void forget_active() {
    const std::scoped_lock lock{changing_};
    active_ = nullptr;
  }

  std::unique_ptr<active_period> become_active(const std::shared_ptr<pg::leadership>& held) {
    try {
      const std::scoped_lock lock{changing_};
      auto begun = std::make_unique<active_period>(
          given_, front_, database_, held, http::nodes_route([this] { return elector_->current().latest; }));
      spdlog::info("this node is active, in epoch {}", held->epoch());
      active_ = begun.get();
      ++takeovers_;
      has_role_.request_stop();
      return begun;
    } catch (const pg::outage& cause) {
      spdlog::warn("cannot become active yet: {}", cause.what());
    } catch (const std::exception& cause) {
      given_.fail(fmt::format("cannot become active: {}", cause.what()));
      stopping_.request_stop();
    }
    held->end();
    std::this_thread::sleep_for(pg::round_interval);
    return nullptr;
  }

  /// A scrape is never passed on, or the lanes would be counted once for each node.
  http::task<http::response> own_metrics(http::request message) {
    const auto settings = given_.settings.get();
    http::must(
        http::access_rules{settings->tokens, settings->open}.admit(message.headers, http::scope::metrics));
    std::string text = http::node_metrics(current(), takeovers_, front_.passed_count());
    if (const auto node = front_.local()) {
      const http::attempt lanes = co_await ask_local(*node, http::port::api, std::move(message));
      if (lanes && lanes->status == 200) text += lanes->body;
    }
    co_return http::metrics_response(std::move(text));
  }

  server_context given_;
  std::string id_ = random_hex(16);
  pg::database database_;
  http::relay front_;
  std::mutex changing_;  ///< Held for a reload and for a takeover, and guards `active_`.
  active_period* active_ = nullptr;
  std::atomic<std::int64_t> checked_in_ = 0;  ///< An epoch.
  std::atomic<std::uint64_t> takeovers_ = 0;
  std::stop_source stopping_;
  std::atomic<bool> handed_over_ = false;  ///< It was active when it was told to stop.
  std::stop_source has_role_;              ///< It has become active, a standby or detached.
  std::stop_source succeeded_;             ///< Another node is active since it was told to stop.
  std::optional<pg::elector> elector_;
  std::jthread turns_;
};

}  // namespace

std::unique_ptr<role> cluster_node(server_context given) {
  return std::make_unique<cluster_role>(std::move(given));
}

}  // namespace headway::server
