#include "tools/headway/worker/forge/setbacks.hpp"

#include <algorithm>
#include <ranges>

#include <fmt/format.h>

#include "http/page/doubt.hpp"
#include "store/base/log.hpp"
#include "store/base/text.hpp"

namespace headway::worker {
namespace {

duration time_until(instant then) {
  return std::max(duration{1}, std::chrono::ceil<duration>(then - from_now()));
}

/// A repository that is archived and a conversation that is locked get a 403 too.
bool lacks_permission(const http::api_error& why) {
  const std::string said = lower_case(why.detail.substr(why.detail.find(' ') + 1));
  return why.status == 401 || (why.status == 403 && !said.contains("locked") && !said.contains("archived"));
}

}  // namespace

std::optional<report> setbacks::reason_to_wait(const write_place& at) const {
  const auto found = known_.find({at.source, ""});
  if (found == known_.end() || from_now() >= found->second.tries.next_try()) return std::nullopt;
  return report{.result = outcome::release,
                .error = found->second.shown.cause,
                .retry_in = time_until(found->second.tries.next_try())};
}

report setbacks::note_failure(const write_place& at, const http::api_error& why) {
  const bool silent = why.cause == http::api_error::away && why.status == 0;
  if (!silent) known_.erase({at.source, ""});
  report said{outcome::release,
              fmt::format("source {} cannot write to {}: {}", at.source, at.repository, why.detail)};
  if (why.cause == http::api_error::limited) {
    note(at.source, at.repository, said.error, "");
    said.retry_in = std::max(duration{1}, std::chrono::ceil<duration>(why.until - wall_time()));
  } else if (why.cause == http::api_error::away || why.status == 408 || why.status == 409) {
    if (silent) said.error = fmt::format("source {} cannot write: {}", at.source, why.detail);
    said.retry_in = note(at.source, silent ? "" : at.repository, said.error, "");
  } else if (lacks_permission(why)) {
    said.error += fmt::format("; its credentials need {}", at.needs);
    said.retry_in = note(at.source, at.repository, said.error, at.needs);
  } else {
    said.result = outcome::failed;
    // A forge does not admit to a repository that the credentials may not see.
    if (why.status == 404)
      said.error += fmt::format("; if that is still there, its credentials need {}", at.needs);
    note(at.source, at.repository, said.error, why.status == 404 ? at.needs : "");
  }
  if (why.in_doubt) said.error += http::may_still_arrive;
  return said;
}

void setbacks::note_success(const write_place& at) {
  if (known_.erase({at.source, ""}) + known_.erase({at.source, at.repository}) > 0)
    spdlog::info("source {} can write to {} again", at.source, at.repository);
}

std::optional<http::outage_board::trouble> setbacks::worst() {
  std::erase_if(known_, [oldest = wall_time() - std::chrono::hours{1}](const auto& each) {
    return each.second.last < oldest;
  });
  if (known_.empty()) return std::nullopt;
  const auto all = std::views::values(known_);
  return (*std::ranges::min_element(
              all, {}, [](const setback& x) { return std::pair{x.shown.needs.empty(), x.shown.since}; }))
      .shown;
}

duration setbacks::note(const std::string& source, const std::string& repository, std::string cause,
                        std::string_view needs) {
  const auto [found, added] = known_.try_emplace({source, repository});
  setback& it = found->second;
  if (added || it.shown.needs != needs) spdlog::warn("{}", cause);
  it.last = wall_time();
  it.shown = {std::move(cause), added ? it.last : it.shown.since, source, std::string{needs}};
  it.tries.note_failure(from_now());
  return time_until(it.tries.next_try());
}

}  // namespace headway::worker
