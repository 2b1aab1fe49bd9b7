#include "tools/headway/worker/lease.hpp"

#include <algorithm>

#include <boost/asio/co_spawn.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <spdlog/spdlog.h>

#include "store/base/text.hpp"

namespace headway::worker {
namespace {

/// Work that is done sooner needs no heartbeat.
constexpr duration first_heartbeat{100};
/// The least time between heartbeats that are answered at once: the server is away, or has news.
constexpr duration heartbeat_gap{500};
constexpr duration report_again{250};

std::string id_of(const http::json_view& item) {
  return item.text_at("/id");
}

std::string name_of_item(const http::json_view& item) {
  return fmt::format("item {} ({})", id_of(item), item.string_at("/key").value_or(""));
}

boost::json::object entry_for(std::string_view id, const report& said) {
  boost::json::object entry{{"id", id}, {"outcome", name_of(said.result)}};
  if (!said.error.empty()) entry["error"] = valid_utf8(said.error);
  if (said.retry_in) entry["retry_in_ms"] = said.retry_in->count();
  const bool comes_back = said.result == outcome::retry || said.result == outcome::release;
  if (said.hold && said.retry_in && comes_back) entry["hold"] = name_of(*said.hold);
  return entry;
}

/// Logs the items that are out of attempts, and returns the ids of those that were `not_covered`.
std::vector<std::string> read_results(const http::json_view& reply, std::string_view lane) {
  std::vector<std::string> uncovered;
  for (const http::json_view& result : reply.elements_at("/results")) {
    if (result.string_at("/code") == name_of(refusal_code::not_covered)) uncovered.push_back(id_of(result));
    if (result.string_at("/state") == name_of(item_state::failed))
      spdlog::warn("{0}: item {1} has failed for good; `headway retry {1}` runs it again", lane,
                   id_of(result));
  }
  return uncovered;
}

std::string finish_body(boost::json::array entries) {
  return serialize(boost::json::object{{"results", std::move(entries)}});
}

}  // namespace

held_lease::held_lease(const lease_terms& terms, client::document claim)
    : terms_{terms},
      claim_{std::move(claim)},
      job_{terms.lane, claim_->elements_at("/items"), cancel_.get_token(), terms.stopping} {}

task<> held_lease::work_with(runner& doer) {
  const auto executor = co_await boost::asio::this_coro::executor;
  const std::stop_source beats_ended;
  co_spawn(executor, keep_alive(),
           [ended = beats_ended](const std::exception_ptr&) { ended.request_stop(); });

  const instant started = from_now();
  const reports said = co_await run(doer);
  if (!lost_) {
    const report cut_short{cancel_.stop_requested() ? outcome::superseded : outcome::release};
    std::vector<report> results;
    for (const auto& each : said) results.push_back(each.value_or(cut_short));
    log(results, std::chrono::round<duration>(from_now() - started));
    co_await report_on(std::move(results));
  }
  reported_.request_stop();
  co_await pause_until(never, beats_ended.get_token());
}

task<reports> held_lease::run(runner& doer) {
  if (job_.stopping.stop_requested()) co_return reports(job_.items.size());
  try {
    co_return co_await doer.run(job_);
  } catch (const std::exception& failure) {
    co_return reports(job_.items.size(), report{outcome::retry, failure.what()});
  }
}

task<> held_lease::keep_alive() {
  const duration period{
      claim_->integer_at("/lease_ms").value_or(claim_->integer_at("/expires_in_ms").value_or(0))};
  const duration wait = std::clamp(period / 3, duration{10}, long_poll);
  const std::stop_token done = reported_.get_token();
  // The first does not wait, since a claim that had to be repeated has less than its period left.
  duration asked{0};
  for (instant next = from_now(std::min(wait, first_heartbeat));; asked = wait) {
    co_await pause_until(next, done);
    if (done.stop_requested()) co_return;
    next = from_now(std::min(wait, asked == wait ? heartbeat_gap : first_heartbeat));
    try {
      auto beat = request_to("heartbeat", fmt::format(R"({{"wait_ms":{}}})", asked.count()), done);
      const client::document reply = co_await client::call(terms_.api, std::move(beat));
      if (terms_.cancel_stale && reply->elements_at("/stale").size() >= job_.items.size())
        cancel_.request_stop();
    } catch (const client::error& failed) {
      if (failed.code != refusal_code::lease_lost) continue;
      if (!reporting_) spdlog::warn("{}: lost the lease on {}", job_.lane, name_of_item(job_.items.front()));
      lost_ = true;
      cancel_.request_stop();
      co_return;
    }
  }
}

task<> held_lease::report_on(std::vector<report> results) {
  reporting_ = true;
  boost::json::array entries;
  for (std::size_t i = 0; i < results.size(); ++i)
    entries.push_back(entry_for(id_of(job_.items[i]), results[i]));
  const std::vector<std::string> uncovered = co_await finish(std::move(entries));
  if (uncovered.empty()) co_return;

  boost::json::array instead;
  for (const std::string& id : uncovered) {
    // If work that was not stopped reports this, it costs an attempt, or it could loop for ever.
    const bool cancelled = cancel_.stop_requested();
    spdlog::info("{}: item {} is {}, since nothing covers it now", job_.lane, id,
                 cancelled ? "released" : "tried again");
    instead.push_back(entry_for(
        id, cancelled ? report{outcome::release}
                      : report{outcome::retry, "it was reported superseded, but nothing newer covers it"}));
  }
  co_await finish(std::move(instead));
}

task<std::vector<std::string>> held_lease::finish(boost::json::array entries) {
  std::vector<std::string> uncovered;
  for (bool warned = false;; warned = true) {
    try {
      auto message = request_to("finish", finish_body(entries), terms_.out_of_time);
      const client::document reply = co_await client::call(terms_.api, std::move(message));
      co_return read_results(*reply, job_.lane);
    } catch (const client::error& failed) {
      if (failed.code == refusal_code::not_covered) break;
      const bool again = failed.transient() && !terms_.out_of_time.stop_requested();
      if (!again || !warned) {
        spdlog::warn("{}: cannot report on {}{}: {}", job_.lane, name_of_item(job_.items.front()),
                     again ? " yet" : "", failed.what());
      }
      if (!again) co_return uncovered;
    }
    co_await pause_until(from_now(report_again), terms_.out_of_time);
  }
  // When every entry is refused, the reply gives the one code instead of a list.
  for (const auto& entry : entries) uncovered.emplace_back(entry.at("id").as_string());
  co_return uncovered;
}

http::request held_lease::request_to(std::string_view action, std::string body,
                                     std::stop_token abandoned) const {
  const std::string token = client::escape(claim_->string_at("/lease").value_or(""));
  return {.method = "POST",
          .target = client::lane_path(job_.lane, fmt::format("/leases/{}/{}", token, action)),
          .body = std::move(body),
          .abandoned = std::move(abandoned)};
}

void held_lease::log(const std::vector<report>& results, duration took) const {
  for (std::size_t i = 0; i < results.size(); ++i) {
    const report& said = results[i];
    const bool wrong = said.result == outcome::retry || said.result == outcome::failed;
    // An error's first line gives the cause. The rest is output, which may quote the payload.
    const std::string_view cause = std::string_view{said.error}.substr(0, said.error.find('\n'));
    spdlog::log(wrong ? spdlog::level::warn : spdlog::level::info, "{}: {}: {} (ran {}){}{}", job_.lane,
                name_of_item(job_.items[i]), name_of(said.result), format_duration(took),
                cause.empty() ? "" : ": ", cause);
  }
}

}  // namespace headway::worker
