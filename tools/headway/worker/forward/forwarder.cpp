#include "tools/headway/worker/forward/forwarder.hpp"

#include <boost/asio/steady_timer.hpp>

#include "actors/rules/backoff.hpp"
#include "http/wire/problem.hpp"
#include "store/base/log.hpp"
#include "store/base/throttle.hpp"
#include "tools/headway/client/api.hpp"
#include "tools/headway/worker/forward/bot_reply.hpp"
#include "tools/headway/worker/forward/probe.hpp"
#include "tools/headway/worker/loop/last_wait.hpp"
#include "tools/headway/worker/loop/outage_schedule.hpp"

namespace headway::worker {
namespace {

constexpr std::size_t max_bot_reply = std::size_t{64} << 10U;
/// How long work that is cut short waits for the bot's reply, so that it is neither repeated nor overtaken.
constexpr duration reply_grace = std::chrono::seconds{5};

class forwarder final : public runner {
public:
  forwarder(const boost::asio::any_io_executor& executor, const lane_policy& policy,
            forward_settings settings, http::handler api, senders sources, secret_mask mask,
            http::outage_board& board)
      : policy_{policy},
        lane_{policy.name.value},
        settings_{std::move(settings)},
        api_{std::move(api)},
        sources_{std::move(sources)},
        mask_{std::move(mask)},
        board_{board},
        bot_{connect(executor, true)},
        outage_{policy.retry_delay, policy.retry_delay_max} {
    if (settings_.idle) probe_.emplace(executor, settings_);
  }

  demand wants() override {
    if (board_.take_hurry({lane_})) outage_.hurry();
    return {.concurrency = outage_.ongoing() ? 1 : settings_.concurrency, .not_before = outage_.next_try()};
  }
  duration grace() const override { return reply_grace; }
  stranger_handling strangers() const override { return stranger_handling::run; }
  bool takes_commands_after_close() const override { return true; }

  task<reports> run(const assignment& work) override {
    std::optional<report> said;
    // A claim that was waiting when the outage began still brings an item.
    if (from_now() < outage_.next_try()) co_return reports(1);
    if (probe_)
      said = co_await make_sure_of_bot(work);
    else if (may_be_down_)
      said = co_await look_behind_proxy(work);
    if (!said && !work.cut_short()) said = co_await deliver(work);
    if (said && said->result == outcome::completed) said = co_await see_through(work);
    // Giving up on a request does not end its work, so the next must wait until the bot is idle.
    if (work.cut_short()) may_be_busy_ = true;
    co_return reports(1, said);
  }

private:
  http::client connect(const boost::asio::any_io_executor& executor, bool resend) const {
    return {executor,
            settings_.url,
            {settings_.timeout, max_bot_reply, /*truncate_reply=*/true, settings_.ca_file, resend}};
  }

  /// Nothing if the bot will take a request now.
  task<std::optional<report>> make_sure_of_bot(const assignment& work) {
    const instant limit = from_now(probe_->settings().timeout);
    for (;;) {
      const bot_status status = co_await probe_->ask(work.stopping);
      if (work.cut_short()) break;
      if (!status.fault.empty()) co_return back_off(status.fault);
      if (status.closing) co_return back_off("it is shutting down");
      if (!status.busy || from_now() >= limit) may_be_busy_ = false;
      if (!may_be_busy_) break;
      co_await pause_until(from_now(probe_->settings().interval), work.cancelled, work.stopping);
    }
    co_return std::nullopt;
  }

  /// Nothing if the bot seems to be there. A delivery cannot tell, since it may be what brings the bot down.
  task<std::optional<report>> look_behind_proxy(const assignment& work) {
    const any_stop given_up{work.cancelled, work.stopping};
    http::request look{.method = "GET", .headers = settings_.headers, .abandoned = given_up.token()};
    const http::call_result reply = co_await bot_.send(std::move(look));
    if (!looks_down(reply)) co_return std::nullopt;
    co_return back_off(reply ? fmt::format("it answered {}", reply->status) : reply.error().detail);
  }

  task<std::optional<report>> deliver(const assignment& work) {
    const http::json_view& item = work.items.front();
    const std::string id = item.string_at("/id").value_or("");
    http::request fetch{.method = "GET", .target = "/v1/items/" + client::escape(id) + "/body"};
    http::response original;
    try {
      original = co_await api_(std::move(fetch));
    } catch (const client::error& away) {
      throw own_fault{away.what()};
    }
    if (original.status == http::status_of(refusal_code::unavailable))
      throw own_fault{http::describe(original)};

    const bool is_form =
        http::find_header(original.headers, "Content-Type") == "application/x-www-form-urlencoded";
    body stored{is_form ? body_format::form : body_format::json, {}, client::accepted(std::move(original))};
    bot_request asked = request_for(item, std::move(stored), sources_, settings_);

    const auto executor = co_await boost::asio::this_coro::executor;
    const last_wait for_reply{executor, work, reply_grace};
    asked.message.abandoned = for_reply.over();
    boost::asio::steady_timer silence{executor, settings_.timeout / 2};
    silence.async_wait([&board = board_, lane = lane_name{lane_},
                        waited = settings_.timeout / 2](boost::system::error_code answered) {
      if (!answered)
        board.note_trouble(lane, "it has not answered for " + format_duration(waited), wall_time());
    });
    if (work.cut_short()) co_return std::nullopt;
    // The bot may be closing a connection that has been idle, and a `once` item cannot be sent again then.
    const http::client to = item.boolean_at("/once") == true ? connect(executor, false) : bot_;
    *work.begun = true;
    http::call_result reply = co_await to.send(std::move(asked.message));
    *work.begun = reply || reply.error().fault != http::call_fault::unreachable;
    if (!reply && reply.error().fault == http::call_fault::abandoned) co_return std::nullopt;
    if (reply) reply->body = mask_.text(reply->body);
    silence.cancel();
    may_be_down_ = looks_down(reply) && !(reply && settings_.fail_on.contains(reply->status));
    const report said = judge(work, reply, !asked.has_secrets);
    if (reply && remark_in(*reply) == bot_remark::still_working && settings_.hold == duration::zero() &&
        !probe_)
      co_await allow_for_slow_handler(work);
    co_return said;
  }

  report judge(const assignment& work, const http::call_result& reply, bool quote) {
    if (!reply && reply.error().fault == http::call_fault::unreachable) return back_off(reply.error().detail);
    if (reply)
      work.printed->add(fmt::format("The bot answered {}.\n{}", reply->status, quote ? reply->body : ""));
    const bot_remark remark = reply ? remark_in(*reply) : bot_remark::none;
    // No delivery is at fault, so none may fail while the two secrets are being brought into line.
    if (remark == bot_remark::bad_signature && !settings_.secret.empty() &&
        !settings_.fail_on.contains(reply->status))
      return back_off(fmt::format("it answered {}, and does not seem to have the secret in forward.secret",
                                  reply->status));

    if (outage_.ongoing()) spdlog::info("{}: the bot can be reached again", lane_);
    outage_.end();
    board_.end({lane_});
    if (!reply) {
      may_be_busy_ = true;
      board_.note_trouble({lane_}, reply.error().detail, wall_time());
      return {outcome::retry, reply.error().detail};
    }
    // A status in `fail_on` is the bot's verdict on one delivery, and a 429 shows as a hold.
    const bool in_order =
        reply->status / 100 == 2 || reply->status == 429 || settings_.fail_on.contains(reply->status);
    board_.note_trouble({lane_}, in_order ? "" : fmt::format("it answered {}", reply->status), wall_time());
    report said = report_for(*reply, quote, wall_time(), settings_);
    if (said.hold && !said.retry_in) said.retry_in = delay_after(work.items.front());
    return said;
  }

  task<> allow_for_slow_handler(const assignment& work) {
    const std::string warning = fmt::format(
        "the bot answered 202 while its handler was still running, so the pull request's next item waits {}; "
        "if a handler can take longer, raise lanes.{}.forward.timeout",
        format_duration(settings_.timeout), lane_);
    work.printed->add("Warning: " + warning + '\n');
    if (early_answer_log_.allows()) spdlog::warn("{}: {}", lane_, warning);
    return pause_until(from_now(settings_.timeout), work.cancelled, work.stopping);
  }

  /// The lane's own delay, which a hold has to be told. After a last attempt, its first.
  duration delay_after(const http::json_view& item) const {
    const auto attempts = static_cast<int>(item.integer_at("/attempts").value_or(1));
    return rules::next_attempt_in(policy_, attempts, 0).value_or(policy_.retry_delay);
  }

  /// Keeps the item after a 2xx until the bot has done the work. A stop ends the wait, not that work.
  task<report> see_through(const assignment& work) {
    co_await pause_until(from_now(settings_.hold), work.cancelled, work.stopping);
    const instant limit = probe_ ? from_now(probe_->settings().timeout) : never;
    bool took_it = false;  // It has been seen running normally since its 2xx.
    bool draining = false;
    while (probe_ && !work.cut_short()) {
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
  senders sources_;
  secret_mask mask_;
  http::outage_board& board_;
  http::client bot_;
  std::optional<status_probe> probe_;
  outage_schedule outage_;
  throttle early_answer_log_;
  bool may_be_down_ = false;  ///< Behind a proxy, to judge by the last delivery.
  bool may_be_busy_ = true;   ///< With work that no lease covers: from before our start, or an outage.
};

}  // namespace

std::unique_ptr<runner> make_forwarder(const boost::asio::any_io_executor& executor,
                                       const lane_policy& policy, forward_settings settings,
                                       http::handler api, senders sources, secret_mask mask,
                                       http::outage_board& board) {
  return std::make_unique<forwarder>(executor, policy, std::move(settings), std::move(api),
                                     std::move(sources), std::move(mask), board);
}

}  // namespace headway::worker
