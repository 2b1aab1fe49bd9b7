#include "tools/headway/worker/loop/lease.hpp"

#include <algorithm>

#include <boost/asio/co_spawn.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <fmt/format.h>

#include "store/base/log.hpp"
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

/// Each item of a batch gets all of its output, so a large batch keeps less.
std::size_t output_to_keep(const http::json_view& claim) {
  constexpr std::size_t max_batch_output = std::size_t{1} << 20U;
  const auto kept = static_cast<std::size_t>(claim.integer_at("/keep_output").value_or(0));
  const std::size_t items = claim.elements_at("/items").size();
  return items == 1 ? kept : std::min(kept, max_batch_output / items);
}

boost::json::object output_fields(const progress& piece) {
  if (piece.empty()) return {};
  return {{"output", piece.text}, {"output_offset", *piece.offset}};
}

/// A result is spliced in as text, so that its numbers and escapes stay as they were written.
std::string entry_text(std::string_view id, const report& said, boost::json::object entry) {
  entry["id"] = id;
  entry["outcome"] = name_of(said.result);
  if (!said.url.empty()) entry["url"] = said.url;
  if (!said.error.empty()) entry["error"] = valid_utf8(said.error);
  if (said.retry_in) entry["retry_in_ms"] = said.retry_in->count();
  const bool comes_back = said.result == outcome::retry || said.result == outcome::release;
  if (said.hold && said.retry_in && comes_back) entry["hold"] = name_of(*said.hold);
  std::string text = serialize(entry);
  if (!said.publish.empty()) text.insert(text.size() - 1, ",\"publish\":" + said.publish);
  return text;
}

bool leaves_it_leased(const refusal& why) {
  return why.code != refusal_code::lease_lost && why.code != refusal_code::not_in_lease &&
         why.code != refusal_code::already_finished;
}

}  // namespace

held_lease::held_lease(lease_terms terms, client::document claim)
    : terms_{std::move(terms)},
      claim_{std::move(claim)},
      printed_{output_to_keep(*claim_)},
      job_{terms_.lane,
           claim_->elements_at("/items"),
           cancel_.get_token(),
           terms_.stopping,
           duration{
               claim_->integer_at("/lease_ms").value_or(claim_->integer_at("/expires_in_ms").value_or(0))},
           &printed_} {}

task<> held_lease::work_with(runner& doer) {
  const auto executor = co_await boost::asio::this_coro::executor;
  const std::array<std::stop_source, 2> ended;
  co_spawn(executor, keep_alive(), [done = ended[0]](const std::exception_ptr&) { done.request_stop(); });
  co_spawn(executor, send_output(), [done = ended[1]](const std::exception_ptr&) { done.request_stop(); });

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
  for (const std::stop_source& each : ended) co_await pause_until(never, each.get_token());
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
  const duration wait = std::clamp(job_.lease_period / 3, duration{10}, long_poll);
  const std::stop_token done = reported_.get_token();
  // The first does not wait, since a claim that had to be repeated has less than its period left.
  duration asked{0};
  for (instant next = from_now(std::min(wait, first_heartbeat)); !lost_; asked = wait) {
    co_await pause_until(next, done);
    if (done.stop_requested()) co_return;
    next = from_now(std::min(wait, asked == wait ? heartbeat_gap : first_heartbeat));
    boost::json::object fields;
    fields["wait_ms"] = asked.count();
    co_await heartbeat(std::move(fields));
  }
}

/// The server writes all that it keeps each time, so a long output is sent less often.
task<> held_lease::send_output() {
  constexpr duration least_gap{500};
  constexpr duration longest_gap{5000};
  constexpr std::size_t bytes_per_ms = 16;
  const std::stop_token done = reported_.get_token();
  while (!lost_) {
    co_await pause_until(
        from_now(
            std::min(longest_gap, least_gap + duration{printed_.kept() * job_.items.size() / bytes_per_ms})),
        done);
    if (reporting_ || done.stop_requested()) co_return;
    const progress piece = printed_.has_news() ? printed_.unsent(false) : progress{};
    if (piece.empty()) continue;
    boost::json::object fields = output_fields(piece);
    const bool sent = co_await heartbeat(std::move(fields));
    if (sent) printed_.was_sent(piece);
  }
}

task<bool> held_lease::heartbeat(boost::json::object fields) {
  try {
    auto beat = request_to("heartbeat", serialize(fields), reported_.get_token());
    const client::document reply = co_await client::call(terms_.api, std::move(beat));
    for (const http::json_view& id : reply->elements_at("/cancelled")) cancelled_.insert(id.text_at(""));
    const std::size_t pointless =
        terms_.cancel_stale ? reply->elements_at("/stale").size() : cancelled_.size();
    if (pointless >= job_.items.size()) cancel_.request_stop();
    co_return true;
  } catch (const client::error& failed) {
    if (failed.code != refusal_code::lease_lost || std::exchange(lost_, true)) co_return false;
    if (!reporting_) spdlog::warn("{}: lost the lease on {}", job_.lane, name_of_item(job_.items.front()));
    cancel_.request_stop();
    co_return false;
  }
}

task<> held_lease::report_on(std::vector<report> results) {
  reporting_ = true;
  std::vector<entry> together;
  for (std::size_t i = 0; i < results.size(); ++i) {
    std::vector<entry> own{{id_of(job_.items[i]), std::move(results[i])}};
    if (own.front().said.publish.empty()) {
      together.push_back(std::move(own.front()));
      continue;
    }
    // A result travels alone, so that one which is refused takes no other report with it.
    for (const auto& [id, why] : co_await finish(std::move(own)))
      if (leaves_it_leased(why)) {
        spdlog::warn("{}: item {} is not completed after all, since its result was refused", job_.lane, id);
        together.push_back({id, {outcome::retry, "its result was refused: " + why.detail}});
      }
  }

  std::vector<entry> instead;
  for (const auto& [id, why] : co_await finish(std::move(together))) {
    if (why.code != refusal_code::not_covered) continue;
    // If work that was not stopped reports this, it costs an attempt, or it could loop for ever.
    const bool cancelled = cancel_.stop_requested();
    spdlog::info("{}: item {} is {}, since nothing covers it now", job_.lane, id,
                 cancelled ? "released" : "tried again");
    instead.push_back(
        {id, cancelled ? report{outcome::release}
                       : report{outcome::retry, "it was reported superseded, but nothing newer covers it"}});
  }
  co_await finish(std::move(instead));
}

std::vector<held_lease::refused_entry> held_lease::refused_in(const http::json_view& reply) const {
  std::vector<refused_entry> refused;
  for (const http::json_view& result : reply.elements_at("/results")) {
    if (const auto code = result.string_at("/code").and_then(enum_named<refusal_code>))
      refused.push_back({id_of(result), {*code, result.text_at("/detail")}});
    if (result.string_at("/state") == name_of(item_state::failed) && !cancelled_.contains(id_of(result)))
      spdlog::warn("{0}: item {1} has failed for good; `headway retry {1}` runs it again", job_.lane,
                   id_of(result));
  }
  return refused;
}

task<std::vector<held_lease::refused_entry>> held_lease::finish(std::vector<entry> entries) {
  const boost::json::object printed = output_fields(printed_.unsent(true));
  std::vector<std::string> texts;
  texts.reserve(entries.size());
  for (const auto& [id, said] : entries) texts.push_back(entry_text(id, said, printed));
  const std::string body = fmt::format(R"({{"results":[{}]}})", fmt::join(texts, ","));

  std::vector<refused_entry> refused;
  for (bool warned = false; !entries.empty(); warned = true) {
    try {
      auto message = request_to("finish", body, terms_.out_of_time);
      const client::document reply = co_await client::call(terms_.api, std::move(message));
      co_return refused_in(*reply);
    } catch (const client::error& failed) {
      const bool again = failed.transient() && !terms_.out_of_time.stop_requested();
      if (failed.code != refusal_code::not_covered && (!again || !warned))
        spdlog::warn("{}: cannot report on {}{}: {}", job_.lane, name_of_item(job_.items.front()),
                     again ? " yet" : "", failed.what());
      // When every entry is refused, the reply gives the one code instead of a list.
      if (!failed.transient())
        for (const entry& each : entries)
          refused.push_back({each.id, {failed.code.value_or(refusal_code::invalid_request), failed.what()}});
      if (!again) break;
    }
    co_await pause_until(from_now(report_again), terms_.out_of_time);
  }
  co_return refused;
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
                name_of_item(job_.items[i]),
                cancelled_.contains(id_of(job_.items[i])) ? "cancelled" : name_of(said.result),
                format_duration(took), cause.empty() ? "" : ": ", cause);
  }
}

}  // namespace headway::worker
