#include "http/recovery/reconciler.hpp"

#include <algorithm>
#include <set>

#include <boost/algorithm/string/replace.hpp>

#include "store/base/log.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

/// So that nothing on a later page is missed for good, such as a head whose grace has ended since.
constexpr std::chrono::minutes whole_walk_interval{5};

/// Any other item would not change the lineage's standing, and would be made anew after every comment.
bool settles(const delivery& made, bool open) {
  return !made.ignored && made.key && made.facts.role == (open ? item_role::replaceable : item_role::closing);
}

/// Gitea moves a head before it moves the time. The head is the live one, so it must not tie with the last.
void put_after(item_facts& made, time_point last) {
  const bool last_was_put = last != std::chrono::floor<duration>(last);
  if ((made.time_lags || last_was_put) && made.version <= item_version{timestamp_of(last)})
    made.version = timestamp_of(last + std::chrono::microseconds{1});
}

}  // namespace

reconciler::reconciler(source from, forge_api& forge, queue_access& queue)
    : source_{std::move(from)},
      settings_{*source_.head_reconciler},
      forge_{forge},
      queue_{queue},
      pace_{forge.limits_owners_apart()} {}

task<pass_outcome> reconciler::pass(time_point now, std::stop_token stop) {
  outcome_.recovered = 0;
  if (repositories_.empty()) co_await list_repositories(stop);
  if (repositories_.empty()) {
    last_lap_troubles_ = std::exchange(troubles_, {});
    co_return std::exchange(outcome_, {});
  }
  const std::string note = "head_reconciler:" + source_.name;
  const std::string stored = (co_await queue_.load_note(note)).value_or("");
  cursor at = parse_cursor(stored);
  const bool lap_ended = co_await go_round(at, now, stop);
  if (std::string reached = repositories_[at.repository] + at.query; reached != stored)
    if (const result<void> saved = co_await queue_.store_note(note, std::move(reached)); !saved)
      spdlog::warn("cannot store the head reconciler's cursor: {}", saved.error().detail);

  // A fault counts until a whole lap has gone without one.
  pass_outcome so_far = outcome_;
  if (lap_ended) end_lap(now);
  if (so_far.error.empty()) so_far.error = last_lap_error_;
  so_far.slowed_until = pace_.slowed_until(now + settings_.interval);
  co_return so_far;
}

task<bool> reconciler::go_round(cursor& at, time_point now, std::stop_token stop) {
  for (int pages = 0; pages < settings_.max_pages; ++pages) {
    std::optional<std::string> next;
    if (!pace_.holds(repositories_[at.repository], now)) next = co_await step(at, now, stop);
    if (stop.stop_requested() || (!next && !forge_.limits_owners_apart())) break;
    at.query = next.value_or("");
    if (!at.query.empty()) continue;
    at.repository = after(at.repository, !next);
    if (at.repository == 0) co_return true;
  }
  co_return false;
}

task<std::optional<std::string>> reconciler::step(cursor at, time_point now, std::stop_token stop) {
  const std::string repository = repositories_[at.repository];
  repository_memory& known = memories_[repository];
  if (at.query.empty()) known.troubled = false;
  const std::size_t troubles = troubles_.size();
  const api_result<page> read = co_await read_page(at, now, stop);
  api_result<void> outcome = read ? api_result<void>{} : std::unexpected{read.error()};
  if (read) outcome = co_await check_all(repository, *read, now, stop);
  known.troubled = known.troubled || !outcome || troubles_.size() > troubles;
  if (known.troubled) known.covered_until.reset();

  std::string next = read && !ends_walk(known, *read, now) ? read->next : "";
  // A repository that has pull requests switched off still has branches.
  if (settings_.polls && next.empty() && (outcome || outcome.error().cause == api_error::unusable))
    if (api_result<void> looked = co_await look_for_jobs(repository, now, stop); !looked)
      outcome = std::move(looked);
  if (!outcome && !stop.stop_requested()) note_trouble(repository, outcome.error().detail);
  // Any other fault is passed over, or one repository could starve all the rest.
  if (!outcome && outcome.error().cause == api_error::limited) co_return std::nullopt;
  co_return next;
}

bool reconciler::ends_walk(repository_memory& known, const page& read, time_point now) const {
  const page& first = known.pages[""];
  if (read.next.empty()) {
    known.walked_whole_at = now;
    std::erase_if(known.pages,
                  [this](const auto& each) { return !each.first.empty() && each.second.lap != lap_; });
  } else if (!settings_.polls || !known.covered_until || known.walked_whole_at + whole_walk_interval <= now ||
             !(first.unchanged || read.oldest < known.covered_until)) {
    return false;
  }
  if (!known.troubled) known.covered_until = first.newest;
  return true;
}

task<api_result<void>> reconciler::look_for_jobs(std::string repository, time_point now,
                                                 std::stop_token stop) {
  repository_memory& known = memories_[repository];
  const page& first = known.pages[""];
  poll_context at{source_, forge_, queue_, pace_, std::move(repository), now, std::move(stop)};
  api_result<void> commands;
  api_result<void> pushes;
  // Where the answer can be a 304, asking is cheap enough to rely on nothing else.
  const auto last_update =
      first.etag.empty() ? std::optional{first.newest.value_or(time_point{})} : std::nullopt;
  const std::vector<const job_shaping*> jobs = at.jobs();
  const auto takes_it_still = [&](const job_shaping* job) {
    return job->takes(source_.name, first.name, at.repository);
  };
  if (!first.name.empty() && !std::ranges::all_of(jobs, takes_it_still))
    note_trouble(at.repository,
                 fmt::format("it is called {} now, and its jobs need that name in the settings", first.name));
  if (first.lap == lap_ && std::ranges::any_of(jobs, &job_shaping::is_for_pull_requests))
    commands = co_await known.commands.look(at, known.forge_time, last_update);
  if (std::ranges::any_of(jobs, [](const job_shaping* job) { return job->on.contains(occasion::push); }))
    pushes = co_await known.pushes.look(at);
  outcome_.recovered += at.enqueued;
  co_return commands ? pushes : commands;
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
  repository_memory& memory = memories_[repository];
  page& known = memory.pages[at.query];
  const page_query asked{at.query, known.etag, std::move(stop)};
  const auto read = co_await forge_.pulls(repository, asked);
  if (!read) co_return std::unexpected{read.error()};
  pace_.note(repository, read->reply, now);
  memory.forge_time = read->reply.sent_at;
  known.lap = lap_;
  known.unchanged = read->unchanged;
  // A pull request that is new or updated goes first, and so changes every page after it.
  if (read->unchanged) co_return known;

  known = {.etag = read->etag, .next = read->next, .lap = lap_};
  int unreadable = read->unreadable;
  for (const pull_state& pull : read->rows) {
    known.newest = std::max(known.newest, pull.updated);
    if (pull.updated) known.oldest = pull.updated;
    if (pull.updated && *pull.updated < now - settings_.lookback) {
      known.next.clear();
      continue;
    }
    std::vector<delivery> made =
        pull.event ? deliveries_of(source_, *pull.event, now, repository) : std::vector<delivery>{};
    unreadable += made.empty() ? 1 : 0;
    if (!made.empty()) known.name = made.front().facts.repository;
    for (delivery& each : made) {
      if (!settles(each, pull.open)) continue;
      queue_.follow_repository(each);
      known.events.push_back({pull.number, pull.open, each.lane, *each.key, pull.head, each.facts.base,
                              *pull.updated, each.facts.delivery_id});
    }
  }
  if (unreadable > 0)
    spdlog::warn("source {}: {} lists {} that cannot be read", source_.name, repository,
                 counted(unreadable, "pull request"));
  co_return known;
}

task<api_result<void>> reconciler::check_all(std::string repository, const page& read, time_point now,
                                             std::stop_token stop) {
  api_result<void> outcome;
  for (std::size_t i = 0; outcome && i < read.events.size() && !stop.stop_requested(); ++i)
    outcome = co_await check(repository, read.events[i], now, stop);
  co_return outcome;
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
  // The API lags behind the webhooks. Microseconds are our own, from `put_after`.
  if (standing->told_at && found.updated < std::chrono::floor<duration>(*standing->told_at)) co_return go_on;
  found.told_at = standing->told_at;
  if (found.open && standing->failed) co_await try_again(standing->failed, now);
  const bool retargeted =
      settings_.polls && standing->base && !found.base.empty() && *standing->base != found.base;
  if (found.open ? standing->current && !retargeted : !standing->open) co_return go_on;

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

  std::vector<delivery> made = deliveries_of(source_, std::move(event), now, repository);
  std::erase_if(made,
                [&](const delivery& each) { return each.lane != found.lane || !settles(each, found.open); });
  if (made.empty()) co_return go_on;
  // So that its webhook, which has had no grace, is known for a duplicate.
  if (settings_.polls && !found.open) made.front().facts.before = fmt::format("{:040}", 0);
  if (found.told_at) put_after(made.front().facts, *found.told_at);
  if (const result<void> taken = co_await queue_.enqueue(std::move(made)); !taken) {
    note_trouble(found.key.value, taken.error().detail);
    co_return go_on;
  }
  const std::string what =
      fmt::format("{} {} of {}", found.open ? "head" : "the close at", found.head, found.key.value);
  if (settings_.polls)
    spdlog::info("source {}: found {}, for lane {}", source_.name, what, found.lane.value);
  else
    spdlog::info("source {}: no webhook came for {}; enqueued one", source_.name, what);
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
  outcome_.error = fmt::format("cannot {} {}: {}", settings_.polls ? "poll" : "reconcile", about, detail);
  troubles_.insert(outcome_.error);
  if (!last_lap_troubles_.contains(outcome_.error))
    spdlog::warn("source {}: {}", source_.name, outcome_.error);
}

std::size_t reconciler::after(std::size_t repository, bool passes_owner) const {
  const std::string& name = repositories_[repository];
  const std::string_view owner = std::string_view{name}.substr(0, name.find('/') + 1);
  std::size_t next = repository + 1;
  while (passes_owner && next < repositories_.size() && repositories_[next].starts_with(owner)) ++next;
  return next % repositories_.size();
}

void reconciler::end_lap(time_point now) {
  const std::set<std::string> listed{repositories_.begin(), repositories_.end()};
  std::erase_if(memories_, [&](const auto& each) { return !listed.contains(each.first); });
  std::erase_if(missed_, [this](const auto& each) { return each.second.lap != lap_; });
  pace_.end_lap(now);
  last_lap_troubles_ = std::exchange(troubles_, {});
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
