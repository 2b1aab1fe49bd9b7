#include "tools/headway/worker/forwarder.hpp"

#include <algorithm>

#include <boost/asio/steady_timer.hpp>
#include <spdlog/spdlog.h>

#include "actors/rules/backoff.hpp"
#include "http/webhooks/sign.hpp"
#include "tools/headway/client/api.hpp"
#include "tools/headway/worker/bot_reply.hpp"
#include "tools/headway/worker/outage_schedule.hpp"
#include "tools/headway/worker/probe.hpp"

namespace headway::worker {
namespace {

constexpr std::size_t max_bot_reply = std::size_t{64} << 10U;
/// How long a stopping worker waits for the reply to a request that is under way, to avoid repeating it.
constexpr duration reply_grace = std::chrono::seconds{5};

header_list stored_headers(const http::json_view& item) {
  header_list headers;
  if (const auto stored = item.at("/headers"))
    for (const auto& [name, value] : stored->members())
      headers.emplace_back(name, value.string().value_or(""));
  if (!http::find_header(headers, "Content-Type")) headers.emplace_back("Content-Type", "application/json");
  return headers;
}

bool cut_short(const job& work) {
  return work.cancelled.stop_requested() || work.stopping.stop_requested();
}

class forwarder final : public runner {
public:
  forwarder(const boost::asio::any_io_executor& executor, const lane_policy& policy,
            forward_settings settings, http::handler api, std::vector<http::source> sources,
            http::outage_board& board)
      : policy_{policy},
        lane_{policy.name.value},
        settings_{std::move(settings)},
        api_{std::move(api)},
        sources_{std::move(sources)},
        board_{board},
        bot_{executor,
             settings_.url,
             {settings_.timeout, max_bot_reply, /*truncate_reply=*/true, settings_.ca_file}},
        outage_{policy.retry_delay, policy.retry_delay_max} {
    if (settings_.idle) probe_.emplace(executor, settings_);
  }

  demand wants() override {
    if (board_.take_hurry({lane_})) outage_.hurry();
    return {.concurrency = outage_.ongoing() ? 1 : settings_.concurrency, .not_before = outage_.next_try()};
  }
  duration grace() const override { return reply_grace; }

  task<reports> run(const job& work) override {
    std::optional<report> said;
    // A claim that was waiting when the outage began still brings an item.
    if (from_now() < outage_.next_try()) co_return reports(1);
    if (probe_) said = co_await make_sure_of_bot(work);
    if (!said && !cut_short(work)) said = co_await deliver(work);
    if (said && said->result == outcome::completed) said = co_await see_through(work);
    co_return reports(1, said);
  }

private:
  /// Nothing if the bot will take a request now.
  task<std::optional<report>> make_sure_of_bot(const job& work) {
    const instant limit = from_now(probe_->settings().timeout);
    for (;;) {
      const bot_status status = co_await probe_->ask(work.stopping);
      if (cut_short(work)) break;
      if (!status.fault.empty()) co_return back_off(status.fault);
      if (status.closing) co_return back_off("it is shutting down");
      if (!status.busy || from_now() >= limit) may_be_busy_ = false;
      if (!may_be_busy_) break;
      co_await pause_until(from_now(probe_->settings().interval), work.cancelled, work.stopping);
    }
    co_return std::nullopt;
  }

  task<std::optional<report>> deliver(const job& work) {
    const http::json_view& item = work.items.front();
    const std::string id = item.string_at("/id").value_or("");
    http::request fetch{.method = "GET", .target = "/v1/items/" + client::escape(id) + "/body"};
    http::response original = co_await api_(std::move(fetch));

    body stored{.headers = stored_headers(item), .bytes = client::accepted(std::move(original))};
    const auto source = std::ranges::find(sources_, item.string_at("/source"), &http::source::name);
    header_list headers =
        source == sources_.end() ? stored.headers : http::forwarding_headers(*source, stored, wall_time());
    // A bot may echo a header, so its reply is not kept if any was too secret to store.
    const bool quote = std::ranges::is_permutation(headers, stored.headers);
    const std::stop_source abandon;
    http::request message{"POST", "", std::move(headers), std::move(stored.bytes), abandon.get_token()};

    const auto executor = co_await boost::asio::this_coro::executor;
    boost::asio::steady_timer patience{executor};
    const auto abandon_now = [abandon](auto...) { abandon.request_stop(); };
    const auto abandon_soon = [&] {
      patience.expires_after(reply_grace);
      patience.async_wait(abandon_now);
    };
    const std::stop_callback on_cancel{work.cancelled, abandon_now};
    const std::stop_callback on_stop{work.stopping, abandon_soon};
    const http::call_result reply = co_await bot_.send(std::move(message));

    if (!reply && reply.error().fault == http::call_fault::abandoned) co_return std::nullopt;
    if (!reply && reply.error().fault == http::call_fault::unreachable)
      co_return back_off(reply.error().detail);
    if (outage_.ongoing()) spdlog::info("{}: the bot can be reached again", lane_);
    outage_.end();
    board_.end({lane_});
    if (!reply) co_return report{outcome::retry, reply.error().detail};
    report said = report_for(*reply, quote, wall_time());
    if (said.hold && !said.retry_in) said.retry_in = delay_after(work.items.front());
    co_return said;
  }

  /// The lane's own delay, which a hold has to be told. After a last attempt, its first.
  duration delay_after(const http::json_view& item) const {
    const auto attempts = static_cast<int>(item.integer_at("/attempts").value_or(1));
    return rules::next_attempt_in(policy_, attempts, 0).value_or(policy_.retry_delay);
  }

  /// Keeps the item after a 2xx until the bot has done the work. A stop ends the wait, not that work.
  task<report> see_through(const job& work) {
    co_await pause_until(from_now(settings_.hold), work.cancelled, work.stopping);
    const instant limit = probe_ ? from_now(probe_->settings().timeout) : never;
    bool took_it = false;  // It has been seen running normally since its 2xx.
    bool draining = false;
    while (probe_ && !cut_short(work)) {
      const bot_status status = co_await probe_->ask(work.stopping);
      if (status.closing && !took_it) co_return back_off("it is shutting down");
      if (status.gone && !draining) {
        report lost{outcome::retry, "the bot went away before it had finished"};
        co_return lost;
      }
      if (status.gone || (status.fault.empty() && !status.busy)) break;
      took_it = took_it || status.fault.empty();
      draining = draining || status.closing;
      if (from_now() >= limit) {
        spdlog::warn("{}: the bot is not idle after {}; going on", lane_,
                     format_duration(probe_->settings().timeout));
        break;
      }
      co_await pause_until(from_now(probe_->settings().interval), work.cancelled, work.stopping);
    }
    report done{outcome::completed};
    co_return done;
  }

  report back_off(const std::string& cause) {
    if (outage_.note_failure(from_now())) {
      spdlog::warn("{}: the bot is away ({}); trying again in {}", lane_, cause,
                   format_duration(outage_.delay()));
      board_.note({lane_}, cause, wall_time(), outage_.delay());
    }
    may_be_busy_ = true;
    return {outcome::release, "the bot is away: " + cause};
  }

  lane_policy policy_;
  std::string lane_;
  forward_settings settings_;
  http::handler api_;
  std::vector<http::source> sources_;
  http::outage_board& board_;
  http::client bot_;
  std::optional<status_probe> probe_;
  outage_schedule outage_;
  bool may_be_busy_ = true;  ///< With work that no lease covers: from before our start, or an outage.
};

}  // namespace

std::unique_ptr<runner> make_forwarder(const boost::asio::any_io_executor& executor,
                                       const lane_policy& policy, forward_settings settings,
                                       http::handler api, std::vector<http::source> sources,
                                       http::outage_board& board) {
  return std::make_unique<forwarder>(executor, policy, std::move(settings), std::move(api),
                                     std::move(sources), board);
}

}  // namespace headway::worker
