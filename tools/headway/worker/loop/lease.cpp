#include "tools/headway/worker/loop/lease.hpp"

#include <algorithm>

#include <boost/asio/co_spawn.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

#include "store/base/any_stop.hpp"
#include "store/base/log.hpp"

namespace headway::worker {
namespace {

/// Work that is done sooner needs no heartbeat.
constexpr duration first_heartbeat{100};
/// The least time between heartbeats that are answered at once: the server is away, or has news.
constexpr duration heartbeat_gap{500};
/// We learn of a renewal only when its heartbeat has waited, so an outage may cost two waits of the period.
constexpr int heartbeats_per_period = 8;
/// A heartbeat that is overdue by this much, and by one more wait, is given up for a new one.
constexpr duration heartbeat_patience{1000};
/// At `max_runtime` the server is to end the lease, and not a report of ours.
constexpr duration servers_turn = grace_margin / 4;

/// Each item of a batch gets all of its output, so a large batch keeps less.
std::size_t output_to_keep(const http::json_view& claim) {
  constexpr std::size_t max_batch_output = std::size_t{1} << 20U;
  const auto kept = static_cast<std::size_t>(claim.integer_at("/keep_output").value_or(0));
  const std::size_t items = claim.elements_at("/items").size();
  return items == 1 ? kept : std::min(kept, max_batch_output / items);
}

bool starts_once(const http::json_view& item) {
  return item.boolean_at("/once") == true;
}

}  // namespace

held_lease::held_lease(const boost::asio::any_io_executor& executor, lease_terms terms, granted_claim claim)
    : terms_{std::move(terms)},
      claim_{std::move(claim)},
      routes_{terms_.api,
              client::lane_path(terms_.lane, "/leases/" + client::escape(claim_.reply->text_at("/lease")))},
      period_{claim_.reply->integer_at("/lease_ms").value_or(0)},
      once_{std::ranges::any_of(claim_.reply->elements_at("/items"), starts_once)},
      printed_{output_to_keep(*claim_.reply)},
      work_{terms_.lane,
            claim_.reply->elements_at("/items"),
            cancel_.get_token(),
            halt_.get_token(),
            &term_,
            &printed_,
            &begun_},
      lapse_{executor} {}

task<std::optional<std::string>> held_lease::work_with(runner& doer) {
  const auto executor = co_await boost::asio::this_coro::executor;
  doer_ = &doer;
  const std::array<std::stop_source, 2> ended;
  const std::stop_callback on_stop{terms_.stopping, [this] { note_stop(); }};
  const std::stop_callback on_second_stop{terms_.insisting, [this] { halt_.request_stop(); }};
  co_await make_sure_of_lease();
  co_spawn(executor, keep_alive(), [done = ended[0]](const std::exception_ptr&) { done.request_stop(); });
  co_spawn(executor, send_output(), [done = ended[1]](const std::exception_ptr&) { done.request_stop(); });

  const instant started = from_now();
  const reports said = co_await run_or_skip(doer);
  has_run_.request_stop();
  std::vector<report> results;
  results.reserve(said.size());
  for (std::size_t i = 0; i < said.size(); ++i) results.push_back(settle(work_.items[i], said[i]));
  if (!lost_) log(results, std::chrono::round<duration>(from_now() - started));

  // Even of a lease that is lost: it tells the server that the run has ended, which frees the lineage.
  const std::vector<std::string> failed = co_await send_reports(std::move(results));
  for (const std::string& id : failed)
    if (!cancelled_.contains(id))
      spdlog::warn("{0}: item {1} has failed for good; `headway retry {1}` runs it again", work_.lane, id);
  reported_.request_stop();
  for (const std::stop_source& each : ended) co_await pause_until(never, each.get_token());
  co_return fault_;
}

void held_lease::note_stop() {
  if (!once_ || !begun_)
    halt_.request_stop();
  else if (!has_run_.stop_requested())
    spdlog::info("{}: letting {} finish, since it starts at most once; a second signal stops it", work_.lane,
                 name_of_item(work_.items.front()));
}

report held_lease::settle(const http::json_view& item, std::optional<report> said) const {
  if (!starts_once(item))
    return std::move(said).value_or(report{pointless_ ? outcome::superseded : outcome::release});
  report made = std::move(said).value_or(report{outcome::release});
  if (!begun_ || made.result != outcome::release) return made;
  made.result = outcome::failed;
  if (made.error.empty() && cancelled_.empty()) made.error = "it was stopped after it had started";
  return made;
}

/// Without its report a `once` item fails, so a worker that is stopping tries for as long as that can count.
task<std::vector<std::string>> held_lease::send_reports(std::vector<report> results) {
  const bool patient = once_ && begun_;
  const std::stop_source given_up;
  boost::asio::steady_timer patience{lapse_.get_executor()};
  const auto give_up_at = [&](instant then) {
    patience.expires_at(std::max(then, from_now(last_reports)));
    patience.async_wait([given_up](boost::system::error_code moved) {
      if (!moved) given_up.request_stop();
    });
  };
  const std::stop_callback on_stop{patient ? terms_.stopping : std::stop_token{},
                                   [&] { give_up_at(term_.end); }};
  const std::stop_callback on_second_stop{patient ? terms_.insisting : std::stop_token{},
                                          [&] { give_up_at(from_now()); }};
  reporter teller{routes_, work_, patient ? given_up.get_token() : terms_.out_of_time};
  co_return co_await teller.send(std::move(results));
}

/// A claim waits, so the lease began at some time since it was sent. A worker that was frozen meanwhile finds
/// an answer whose lease another has by now.
task<> held_lease::make_sure_of_lease() {
  if (from_now() < claim_.asked_at + period_ / heartbeats_per_period) {
    note_renewal(claim_.asked_at, *claim_.reply);
    co_return;
  }
  for (const instant latest = from_now(period_); !lost_ && !work_.stopping.stop_requested();) {
    const int status = co_await heartbeat(duration{});
    if (status == 200) co_return;
    if (from_now() >= latest) break;
    co_await pause_until(from_now(first_heartbeat), work_.stopping, work_.cancelled);
  }
  cancel_.request_stop();
}

task<reports> held_lease::run_or_skip(runner& doer) {
  const auto is_skipped = [&doer](const http::json_view& item) {
    return !doer.takes_commands_after_close() && item.boolean_at("/after_close") == true;
  };
  if (std::ranges::none_of(work_.items, is_skipped)) co_return co_await run(doer, work_);
  assignment rest = work_;
  std::erase_if(rest.items, is_skipped);
  reports said;
  if (!rest.items.empty()) said = co_await run(doer, rest);
  for (std::size_t i = 0; i < work_.items.size(); ++i)
    if (is_skipped(work_.items[i]))
      said.insert(said.begin() + static_cast<std::ptrdiff_t>(i),
                  report{outcome::skipped, "its pull request is closed"});
  co_return said;
}

task<reports> held_lease::run(runner& doer, const assignment& work) {
  const std::size_t count = work.items.size();
  if (work_.cut_short()) co_return reports(count);
  try {
    co_return co_await doer.run(work);
  } catch (const own_fault& fault) {
    fault_ = fault.what();
    begun_ = false;
    co_return reports(count, report{outcome::release, fault.what()});
  } catch (const std::exception& failure) {
    co_return reports(count, report{outcome::retry, failure.what()});
  }
}

task<> held_lease::keep_alive() {
  const duration wait = std::clamp(period_ / heartbeats_per_period, duration{10}, long_poll);
  const std::stop_token done = reported_.get_token();
  // After an outage, an answer at once is how we learn that the lease has been renewed.
  bool answered = false;
  for (instant next = from_now(std::min(wait, first_heartbeat)); !lost_;) {
    co_await pause_until(next, done);
    if (done.stop_requested()) co_return;
    next = from_now(std::min(wait, answered ? heartbeat_gap : first_heartbeat));
    const int status = co_await heartbeat(answered ? wait : duration{});
    answered = status == 200;
    if (!answered) next = from_now(std::min(wait / 2, heartbeat_gap));
  }
}

/// The server writes all that it keeps each time, so a long output is sent less often.
task<> held_lease::send_output() {
  constexpr duration least_gap{500};
  constexpr duration longest_gap{5000};
  constexpr std::size_t bytes_per_ms = 16;
  const std::stop_token done = has_run_.get_token();
  for (bool more = false; !lost_;) {
    const duration gap = least_gap + duration{printed_.kept() * work_.items.size() / bytes_per_ms};
    if (!more) co_await pause_until(from_now(std::min(longest_gap, gap)), done);
    if (done.stop_requested()) co_return;
    const progress piece = printed_.next_piece(false);
    more = false;
    if (piece.empty()) continue;
    const int status = co_await heartbeat(duration{}, &piece);
    if (status == 200) more = printed_.was_sent(piece);
    if (status == 413) more = printed_.was_too_large(piece);
  }
}

task<int> held_lease::heartbeat(duration wait, const progress* piece) {
  const any_stop abandoned{reported_.get_token(), once_ && begun_ ? std::stop_token{} : terms_.out_of_time};
  boost::asio::steady_timer overdue{co_await boost::asio::this_coro::executor,
                                    wait + heartbeat_patience + period_ / heartbeats_per_period};
  // Much output may take long to send.
  if (piece == nullptr)
    overdue.async_wait([source = abandoned.source()](boost::system::error_code) { source.request_stop(); });
  boost::json::object fields = piece != nullptr ? output_fields(*piece) : boost::json::object{};
  fields["wait_ms"] = wait.count();
  const instant asked_at = from_now();
  try {
    const client::document reply = co_await routes_.post("heartbeat", serialize(fields), abandoned.token());
    note_renewal(asked_at, *reply);
    for (const http::json_view& id : reply->elements_at("/cancelled")) cancelled_.insert(id.text_at(""));
    const bool stops_stale =
        terms_.cancel_stale || doer_->stops_when_stale(work_.items.front(), reply->at("/closed").has_value());
    const std::size_t pointless = stops_stale ? reply->elements_at("/stale").size() : cancelled_.size();
    pointless_ = pointless_ || pointless >= work_.items.size();
    if (pointless_) cancel_.request_stop();
    co_return 200;
  } catch (const client::error& failed) {
    if (failed.code == refusal_code::lease_lost) note_loss();
    co_return failed.status == 200 ? 0 : failed.status;
  }
}

void held_lease::note_renewal(instant asked_at, const http::json_view& reply) {
  renewed_at_ = std::max(renewed_at_, asked_at);
  const duration left{reply.integer_at("/expires_in_ms").value_or(0)};
  term_.end = std::min(renewed_at_ + period_, from_now(left + servers_turn));
  if (term_.on_renewal) term_.on_renewal();

  lapse_.expires_at(term_.end);
  lapse_.async_wait([this, has_run = has_run_.get_token()](boost::system::error_code renewed) {
    if (renewed || has_run.stop_requested() || from_now() < term_.end || cancel_.stop_requested()) return;
    spdlog::warn("{}: stopping {}, since its lease could not be renewed in time", work_.lane,
                 name_of_item(work_.items.front()));
    cancel_.request_stop();
  });
}

void held_lease::note_loss() {
  if (!std::exchange(lost_, true) && !has_run_.stop_requested())
    spdlog::warn("{}: lost the lease on {}", work_.lane, name_of_item(work_.items.front()));
  cancel_.request_stop();
}

void held_lease::log(const std::vector<report>& results, duration took) const {
  for (std::size_t i = 0; i < results.size(); ++i) {
    const report& said = results[i];
    const bool wrong = said.result == outcome::retry || said.result == outcome::failed;
    spdlog::log(wrong ? spdlog::level::warn : spdlog::level::info, "{}: {}: {} (ran {}){}{}", work_.lane,
                name_of_item(work_.items[i]),
                cancelled_.contains(work_.items[i].text_at("/id")) ? "cancelled" : name_of(said.result),
                format_duration(took), said.error.empty() ? "" : ": ", said.error);
  }
}

}  // namespace headway::worker
