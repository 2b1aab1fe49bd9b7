#include "http/forges/github/reconciler.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include "http/forges/github/pulls.hpp"

namespace headway::http::github {
namespace {

constexpr std::size_t page_size = 100;

/// Only a replaceable item makes a head current. Any other would be made anew after every comment.
bool gives_coverage(const delivery& made) {
  return !made.ignored && made.facts.role == item_role::replaceable;
}

}  // namespace

reconciler::reconciler(source from, api& github, queue_access& queue)
    : source_{std::move(from)}, settings_{*source_.head_reconciler}, github_{github}, queue_{queue} {}

task<> reconciler::pass(time_point now, std::stop_token stop) {
  std::string stored = co_await queue_.load_cursor();
  cursor at = parse_cursor(stored);
  bool lap_ended = false;
  for (int pages = 0; pages < settings_.max_pages && !lap_ended; ++pages) {
    const std::string& repository = settings_.repositories[at.repository];
    const api_result<page> read = co_await read_page(at, now, stop);
    api_result<void> outcome;
    if (!read) outcome = std::unexpected{read.error()};
    for (std::size_t i = 0; outcome && i < read->heads.size() && !stop.stop_requested(); ++i)
      outcome = co_await check(repository, read->heads[i], now, stop);
    if (stop.stop_requested()) break;
    if (!outcome)
      spdlog::warn("source {}: cannot reconcile {}: {}", source_.name, repository, outcome.error().detail);
    if (!outcome && outcome.error().cause == api_error::limited) break;

    // Any other fault is passed over, or one repository could starve all the rest.
    at.query = read ? read->next : "";
    if (at.query.empty()) at.repository = (at.repository + 1) % settings_.repositories.size();
    lap_ended = at.query.empty() && at.repository == 0;
  }
  if (lap_ended) end_lap();
  std::string reached = settings_.repositories[at.repository] + at.query;
  if (reached != stored) co_await queue_.store_cursor(std::move(reached));
}

task<api_result<reconciler::page>> reconciler::read_page(cursor at, time_point now, std::stop_token stop) {
  page& known = pages_[{at.repository, at.query}];
  known.lap = lap_;
  // Oldest first, so that new pull requests do not shift the pages under the cursor.
  const std::string first = fmt::format("?state=open&sort=created&direction=asc&per_page={}", page_size);
  api_query query{settings_.repositories[at.repository], "/pulls" + (at.query.empty() ? first : at.query),
                  known.etag, stop};
  const auto reply = co_await github_.get(std::move(query));
  if (!reply) co_return std::unexpected{reply.error()};
  // Even an unchanged page may have gained a next one, which only its Link header shows.
  if (reply->status == 304 && find_header(reply->headers, "Link")) known.next = next_page(*reply);
  if (reply->status == 304) co_return known;

  const auto list = json_view::parse(reply->body);
  if (!list || list->kind() != json_kind::array)
    co_return std::unexpected{api_error{api_error::unusable, "the reply is no list of pull requests"}};
  const std::vector<json_view> pulls = list->elements(page_size);
  known = {.next = next_page(*reply), .lap = lap_};
  // A 304 need not have that header, so a full last page is always read anew.
  if (pulls.size() < page_size || !known.next.empty())
    known.etag = find_header(reply->headers, "ETag").value_or("");
  for (const json_view& pull : pulls) {
    auto made = synthesise_push(source_, pull, std::nullopt, now);
    if (made.empty())
      spdlog::warn("source {}: {} lists a pull request that cannot be read", source_.name,
                   settings_.repositories[at.repository]);
    for (delivery& each : made | std::views::filter(gives_coverage)) {
      queue_.follow_repository(each);
      known.heads.push_back({*each.facts.number, each.lane, *each.key, each.facts.head,
                             to_time_point(*parse_time(pull.text_at("/updated_at"))),
                             each.facts.delivery_id});
    }
  }
  co_return known;
}

task<api_result<void>> reconciler::check(std::string repository, open_head found, time_point now,
                                         std::stop_token stop) {
  const api_result<void> go_on;
  const auto trouble = [&](const std::string& detail) {
    spdlog::warn("source {}: cannot reconcile {}: {}", source_.name, found.key.value, detail);
    return go_on;
  };
  const result<bool> current = co_await queue_.is_current(found.lane, found.key, found.head);
  if (!current) co_return trouble(current.error().detail);
  if (*current) co_return go_on;

  missed& miss = missed_[{found.lane, found.key}];
  if (miss.head != found.head) miss = {.head = found.head, .since = now};
  miss.lap = lap_;
  // Comments move `updated` too, so a busy pull request counts from when we first missed its head.
  if (std::min(miss.since, found.updated) + settings_.grace > now || miss.dealt_with == found.delivery_id)
    co_return go_on;
  if (settings_.report_only) {
    spdlog::warn("source {}: no webhook came for head {} of {}; report_only is set", source_.name, found.head,
                 found.key.value);
    miss.dealt_with = found.delivery_id;
    co_return go_on;
  }

  // A list leaves out fields that a webhook has, and may be out of date by now.
  const auto live = co_await fetch_pull(github_, repository, found.number, stop);
  if (!live && live.error().cause != api_error::unusable) co_return std::unexpected{live.error()};
  if (!live) co_return trouble(live.error().detail);
  if (!live->open || live->head != found.head) co_return go_on;
  auto made =
      synthesise_push(source_, *json_view::parse(live->json), github_.installation_of(repository), now);
  const auto for_lane = std::ranges::find(made, found.lane, &delivery::lane);
  if (for_lane == made.end() || !gives_coverage(*for_lane)) co_return go_on;

  const result<void> taken = co_await queue_.enqueue(std::move(*for_lane));
  if (!taken) co_return trouble(taken.error().detail);
  spdlog::info("source {}: no webhook came for head {} of {}; enqueued one", source_.name, found.head,
               found.key.value);
  miss.dealt_with = found.delivery_id;
  co_return go_on;
}

void reconciler::end_lap() {
  const auto unseen = [this](const auto& entry) { return entry.second.lap != lap_; };
  std::erase_if(pages_, unseen);
  std::erase_if(missed_, unseen);
  ++lap_;
}

/// It names its repository, so that it keeps its meaning when the list is edited.
reconciler::cursor reconciler::parse_cursor(std::string_view text) const {
  const std::string_view name = text.substr(0, text.find('?'));
  const auto found = std::ranges::find(settings_.repositories, name);
  if (found == settings_.repositories.end()) return {};
  return {static_cast<std::size_t>(found - settings_.repositories.begin()),
          std::string{text.substr(name.size())}};
}

}  // namespace headway::http::github
