#include "http/recovery/reconciler.hpp"

#include <algorithm>
#include <set>

#include <boost/algorithm/string/replace.hpp>

#include "store/base/log.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

/// Any other item would not change the lineage's standing, and would be made anew after every comment.
bool settles(const delivery& made, bool open) {
  return !made.ignored && made.key && made.facts.role == (open ? item_role::replaceable : item_role::closing);
}

}  // namespace

reconciler::reconciler(source from, forge_api& forge, queue_access& queue)
    : source_{std::move(from)}, settings_{*source_.head_reconciler}, forge_{forge}, queue_{queue} {}

task<pass_outcome> reconciler::pass(time_point now, std::stop_token stop) {
  outcome_.recovered = 0;
  if (repositories_.empty()) co_await list_repositories(stop);
  if (repositories_.empty()) co_return std::exchange(outcome_, {});
  const std::string stored = co_await queue_.load_cursor();
  cursor at = parse_cursor(stored);
  bool lap_ended = false;
  for (int pages = 0; pages < settings_.max_pages && !lap_ended; ++pages) {
    const std::string& repository = repositories_[at.repository];
    const api_result<page> read = co_await read_page(at, now, stop);
    api_result<void> outcome = read ? api_result<void>{} : std::unexpected{read.error()};
    for (std::size_t i = 0; outcome && i < read->events.size() && !stop.stop_requested(); ++i)
      outcome = co_await check(repository, read->events[i], now, stop);
    if (stop.stop_requested()) break;
    if (!outcome) note_trouble(repository, outcome.error().detail);
    const bool limited = !outcome && outcome.error().cause == api_error::limited;
    if (limited && !forge_.limits_owners_apart()) break;
    // Any other fault is passed over, or one repository could starve all the rest.
    at.query = read && !limited ? read->next : "";
    if (at.query.empty()) at.repository = after(at.repository, limited);
    lap_ended = at.query.empty() && at.repository == 0;
  }
  std::string reached = repositories_[at.repository] + at.query;
  if (reached != stored) co_await queue_.store_cursor(std::move(reached));

  // A fault counts until a whole lap has gone without one.
  pass_outcome so_far = outcome_;
  if (lap_ended) end_lap();
  if (so_far.error.empty()) so_far.error = last_lap_error_;
  co_return so_far;
}

task<> reconciler::list_repositories(std::stop_token stop) {
  const auto names_in = [&](api_result<forge_api::names> found, std::string_view about) {
    if (!found && !stop.stop_requested()) note_trouble(about, found.error().detail);
    return std::move(found).value_or(forge_api::names{});
  };
  for (const std::string& listed : settings_.repositories) {
    forge_api::names owners;
    if (listed == "*")
      owners = names_in(co_await forge_.owners(stop), listed);
    else if (listed.ends_with("/*"))
      owners.push_back(listed.substr(0, listed.size() - 2));
    else
      repositories_.push_back(listed);
    for (const std::string& owner : owners) {
      if (!owner.empty() && !is_plain_path(owner, owner.size())) continue;
      api_result<forge_api::names> found = co_await forge_.repositories(owner, stop);
      std::ranges::move(names_in(std::move(found), owner.empty() ? listed : owner + "/*"),
                        std::back_inserter(repositories_));
    }
  }
  std::set<std::string> seen;
  std::erase_if(repositories_,
                [&](const std::string& name) { return !seen.insert(lower_case(name)).second; });
}

task<api_result<reconciler::page>> reconciler::read_page(cursor at, time_point now, std::stop_token stop) {
  const std::string& repository = repositories_[at.repository];
  page& known = pages_[{repository, at.query}];
  known.lap = lap_;
  const page_query asked{at.query, known.etag, std::move(stop)};
  const auto read = co_await forge_.pulls(repository, asked);
  if (!read) co_return std::unexpected{read.error()};
  // A pull request that is new or updated goes first, and so changes every page after it.
  if (read->unchanged) co_return known;

  known = {.etag = read->etag, .next = read->next, .lap = lap_};
  int unreadable = read->unreadable;
  for (const pull_state& pull : read->rows) {
    if (pull.updated && *pull.updated < now - settings_.lookback) {
      known.next.clear();
      continue;
    }
    std::vector<delivery> made =
        pull.event ? deliveries_of(source_, *pull.event, now) : std::vector<delivery>{};
    unreadable += made.empty() ? 1 : 0;
    for (delivery& each : made) {
      if (!settles(each, pull.open)) continue;
      queue_.follow_repository(each);
      known.events.push_back(
          {pull.number, pull.open, each.lane, *each.key, pull.head, *pull.updated, each.facts.delivery_id});
    }
  }
  if (unreadable > 0)
    spdlog::warn("source {}: {} lists {} that cannot be read", source_.name, repository,
                 counted(unreadable, "pull request"));
  co_return known;
}

task<api_result<void>> reconciler::check(std::string repository, expected_event found, time_point now,
                                         std::stop_token stop) {
  const api_result<void> go_on;
  if (found.updated < now - settings_.lookback) co_return go_on;
  const result<pull_standing> standing = co_await queue_.standing_of(found.lane, found.key, found.head);
  if (!standing) {
    note_trouble(found.key.value, standing.error().detail);
    co_return go_on;
  }
  if (found.updated < standing->told_at) co_return go_on;  // The API lags behind the webhooks.
  if (found.open && standing->failed) co_await try_again(standing->failed, now);
  if (found.open ? standing->current : !standing->open) co_return go_on;

  missed& miss = missed_[{found.lane, found.key}];
  if (const std::pair state{found.open, found.head}; miss.state != state)
    miss = {.state = state, .since = now};
  miss.lap = lap_;
  // Comments move `updated` too, so a busy pull request counts from when we first missed its event.
  if (std::min(miss.since, found.updated) + settings_.grace > now || miss.dealt_with == found.delivery_id)
    co_return go_on;
  if (!settings_.report_only)
    co_return co_await make_up_for(std::move(repository), std::move(found), now, std::move(stop));
  spdlog::warn("source {}: no webhook came for {} {} of {}; report_only is set", source_.name,
               found.open ? "head" : "the close at", found.head, found.key.value);
  miss.dealt_with = found.delivery_id;
  co_return go_on;
}

task<api_result<void>> reconciler::make_up_for(std::string repository, expected_event found, time_point now,
                                               std::stop_token stop) {
  const api_result<void> go_on;
  // A list leaves out fields that a webhook has, and may be out of date by now.
  const auto live = co_await forge_.pull(repository, found.number, stop);
  if (!live && live.error().cause != api_error::unusable) co_return std::unexpected{live.error()};
  if (!live) note_trouble(found.key.value, live.error().detail);
  if (!live || live->open != found.open || !live->event) co_return go_on;
  webhook event = *live->event;
  if (live->head != found.head) {
    if (found.open) co_return go_on;
    // For a closed one, Gitea gives the tip of its branch here, and only its list has the head that was
    // closed.
    if (live->updated == found.updated)
      boost::replace_all(event.payload, '"' + live->head + '"', '"' + found.head + '"');
  }

  std::vector<delivery> made = deliveries_of(source_, std::move(event), now);
  std::erase_if(made,
                [&](const delivery& each) { return each.lane != found.lane || !settles(each, found.open); });
  if (made.empty()) co_return go_on;
  if (const result<void> taken = co_await queue_.enqueue(std::move(made)); !taken) {
    note_trouble(found.key.value, taken.error().detail);
    co_return go_on;
  }
  spdlog::info("source {}: no webhook came for {} {} of {}; enqueued one", source_.name,
               found.open ? "head" : "the close at", found.head, found.key.value);
  missed_[{found.lane, found.key}].dealt_with = found.delivery_id;
  ++outcome_.recovered;
  co_return go_on;
}

task<> reconciler::try_again(item_ptr failed, time_point now) {
  if (settings_.report_only || failed->facts.once || failed->second_chances >= settings_.retry_failed ||
      now < failed->changed_at + settings_.cool_off)
    co_return;
  if (const result<void> done = co_await queue_.try_again(failed); !done)
    note_trouble(failed->key.value, done.error().detail);
  else
    spdlog::info("source {}: head {} of {} had failed, and is tried again", source_.name, failed->facts.head,
                 failed->key.value);
}

void reconciler::note_trouble(std::string_view about, const std::string& detail) {
  outcome_.error = fmt::format("cannot reconcile {}: {}", about, detail);
  spdlog::warn("source {}: {}", source_.name, outcome_.error);
}

std::size_t reconciler::after(std::size_t repository, bool passes_owner) const {
  const std::string& name = repositories_[repository];
  const std::string_view owner = std::string_view{name}.substr(0, name.find('/') + 1);
  std::size_t next = repository + 1;
  while (passes_owner && next < repositories_.size() && repositories_[next].starts_with(owner)) ++next;
  return next % repositories_.size();
}

void reconciler::end_lap() {
  const auto unseen = [this](const auto& entry) { return entry.second.lap != lap_; };
  std::erase_if(pages_, unseen);
  std::erase_if(missed_, unseen);
  repositories_.clear();
  last_lap_error_ = std::exchange(outcome_.error, {});
  ++lap_;
}

/// It names its repository, so that it keeps its meaning when the list changes.
reconciler::cursor reconciler::parse_cursor(std::string_view text) const {
  const std::string_view name = text.substr(0, text.find('?'));
  const auto found = std::ranges::find(repositories_, name);
  if (found == repositories_.end()) return {};
  return {static_cast<std::size_t>(found - repositories_.begin()), std::string{text.substr(name.size())}};
}

}  // namespace headway::http
