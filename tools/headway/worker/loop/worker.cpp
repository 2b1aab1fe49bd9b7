#include "tools/headway/worker/loop/worker.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/ip/host_name.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <unistd.h>

#include "store/base/any_stop.hpp"
#include "store/base/log.hpp"
#include "store/base/text.hpp"

namespace headway::worker {
namespace {

using namespace std::chrono_literals;

constexpr duration claim_again = 250ms;
/// How often the worker checks whether its runner will take more work.
constexpr duration demand_check = 1s;
/// How long a drain, which is expected to end, waits for a server that it has or has not seen before.
constexpr duration drain_waits_for_restart = 5min;
constexpr duration drain_waits_for_start = 3s;

}  // namespace

worker::worker(http::handler api, worker_settings settings, std::unique_ptr<runner> doer)
    : terms_{std::move(api),        settings.lane,          false,
             stopping_.get_token(), insisting_.get_token(), out_of_time_.get_token()} {
  replace(std::move(doer), std::move(settings));
}

void worker::replace(std::unique_ptr<runner> doer, worker_settings settings) {
  runner_ = std::move(doer);
  if (runner_) longest_grace_ = std::max(longest_grace_, runner_->grace());
  settings_ = std::move(settings);
  terms_.cancel_stale = settings_.cancel_stale;
  faults_.end();
  std::exchange(replaced_, {}).request_stop();
  if (settings_.name.empty()) settings_.name = fmt::format("{}:{}", boost::asio::ip::host_name(), getpid());
}

task<> worker::run() {
  const auto executor = co_await boost::asio::this_coro::executor;
  boost::asio::steady_timer deadline{executor};
  const auto set_deadline = [&] {
    deadline.expires_after(longest_grace_ + last_reports);
    deadline.async_wait([source = out_of_time_](boost::system::error_code) { source.request_stop(); });
  };
  const std::stop_callback on_stop{stopping_.get_token(), set_deadline};

  try {
    co_await dispatch();
  } catch (...) {
    failure_ = std::current_exception();
  }
  stop();
  const std::stop_token nothing_else;
  while (running_ > 0) co_await until_a_lease_ends(never, nothing_else);
  if (failure_) std::rethrow_exception(failure_);
}

task<> worker::dispatch() {
  const auto executor = co_await boost::asio::this_coro::executor;
  const auto rethrow = [](const std::exception_ptr& bug) {
    if (bug) std::rethrow_exception(bug);
  };
  while (!stopping_.stop_requested()) {
    const std::shared_ptr<runner> doer = runner_;
    const any_stop interrupted{terms_.stopping, replaced_.get_token()};
    demand wanted = doer ? doer->wants() : demand{.concurrency = 0, .not_before = never};
    wanted.not_before = std::max(wanted.not_before, faults_.next_try());
    if (running_ >= wanted.concurrency || from_now() < wanted.not_before) {
      const instant check = from_now(demand_check);
      const instant latest = running_ > 0 ? check : std::min(check, wanted.not_before);
      co_await until_a_lease_ends(latest, interrupted.token());
      continue;
    }
    // A lease that ends during the claim may leave its lineage's next item ready.
    const bool was_idle = running_ == 0;
    const instant asked = from_now();
    boost::json::object fields = claim_fields(*doer, wanted.batch);
    std::optional<granted_claim> claimed = co_await claim(std::move(fields), interrupted.token());
    if (claimed) {
      ++running_;
      co_spawn(executor, work_on(*std::move(claimed), doer), rethrow);
    } else if (settings_.drain && was_idle) {
      co_return;
    } else if (!settings_.drain || running_ > 0) {
      co_await until_a_lease_ends(asked + claim_again, interrupted.token());
    }
  }
}

boost::json::object worker::claim_fields(const runner& doer, int batch) const {
  return {{"worker", settings_.name},
          {"claim_id", random_hex(16)},
          {"max_items", batch},
          {"strangers", name_of(doer.strangers())},
          {"grace_ms", std::min(doer.grace() + grace_margin, max_grace).count()}};
}

task<std::optional<granted_claim>> worker::claim(boost::json::object fields, std::stop_token interrupted) {
  const duration wait = settings_.drain ? 0ms : long_poll;
  // Once interrupted it is sent one last time, without waiting: the server may have granted a lease that we
  // never heard of, which would otherwise cost its items an attempt.
  for (bool last = false; !last;) {
    last = interrupted.stop_requested();
    const std::stop_token abandoned = last ? terms_.out_of_time : interrupted;
    const duration this_wait = last ? 0ms : wait;
    try {
      const instant asked_at = from_now();
      client::document reply = co_await ask(fields, this_wait, abandoned);
      if (reply->elements_at("/items").empty()) break;
      granted_claim granted{std::move(reply), asked_at};
      co_return granted;
    } catch (const client::error& failed) {
      if (!interrupted.stop_requested()) note_failure(failed);
    }
    co_await pause_until(from_now(claim_again), interrupted);
  }
  co_return std::nullopt;
}

task<client::document> worker::ask(boost::json::object fields, duration wait, std::stop_token abandoned) {
  // While the server is away, an answer at once is how we learn that it is back.
  fields["wait_ms"] = away_since_ ? 0 : wait.count();
  http::request message{.method = "POST",
                        .target = client::lane_path(settings_.lane, "/claim"),
                        .body = serialize(fields),
                        .abandoned = std::move(abandoned)};
  client::document reply = co_await client::call(terms_.api, std::move(message));
  reached_ = true;
  if (std::exchange(away_since_, std::nullopt)) spdlog::info("{}: the server answers again", settings_.lane);
  if (settings_.has_own_log)
    for (const http::json_view& each : reply->elements_at("/untrusted"))
      spdlog::info("{}: {} is skipped as untrusted: {}", settings_.lane, name_of_item(each),
                   each.text_at("/why"));
  co_return reply;
}

void worker::note_failure(const client::error& failed) {
  if (!failed.transient()) throw client::error{failed};
  if (!away_since_) {
    away_since_ = from_now();
    spdlog::warn("{}: cannot claim yet: {}", settings_.lane, failed.what());
  }
  const duration patience = reached_ ? drain_waits_for_restart : drain_waits_for_start;
  if (settings_.drain && running_ == 0 && from_now() > *away_since_ + patience) throw client::error{failed};
}

void worker::note_fault(const std::string& cause) {
  if (settings_.drain) {
    failure_ = std::make_exception_ptr(cli::failure{cause});
    stop();
  } else if (faults_.note_failure(from_now())) {
    spdlog::error("{}: this worker cannot work, and tries again in {}: {}", settings_.lane,
                  format_duration(faults_.delay()), cause);
  }
}

task<> worker::work_on(granted_claim claimed, std::shared_ptr<runner> doer) {
  const auto executor = co_await boost::asio::this_coro::executor;
  held_lease lease{executor, terms_, std::move(claimed)};
  const std::optional<std::string> fault = co_await lease.work_with(*doer);
  fault ? note_fault(*fault) : faults_.end();
  --running_;
  lease_ended_.request_stop();
}

task<> worker::until_a_lease_ends(instant latest, std::stop_token or_else) {
  lease_ended_ = {};
  return pause_until(latest, lease_ended_.get_token(), std::move(or_else));
}

}  // namespace headway::worker
