#include "actors/rules/status/standing.hpp"

#include <algorithm>
#include <ranges>
#include <tuple>
#include <utility>

#include <fmt/core.h>

namespace headway::rules {
namespace {

/// Whether a comment's author is a stranger is found out when its turn comes.
bool may_be_a_strangers(const item& x) {
  if (!x.facts.commenter || x.facts.commenter->writer) return false;
  if (x.issued) return x.by_stranger;
  return x.state != item_state::skipped || x.untrusted == distrust::author;
}

bool does_the_pushes_work(const item& x) {
  return x.facts.role == item_role::replaceable && (x.facts.push || x.facts.tells_state || x.joins_pushes);
}

bool sets_status(const item& x) {
  const item_facts& facts = x.facts;
  if (facts.source.empty() || facts.repository.empty() || x.head().empty()) return false;
  if (facts.event == "merge_group") return facts.stage != run_stage::ended;
  return does_the_pushes_work(x) && !may_be_a_strangers(x);
}

standing standing_of(const item& x) {
  if (x.done()) return x.found == verdict::passed ? standing::passed : standing::failed;
  switch (x.state) {
    case item_state::processing:
      return standing::running;
    case item_state::parked:
      return standing::parked;
    case item_state::failed:
      if (!x.cancelled()) return standing::failed;
      return x.issued ? standing::stopped : standing::cancelled;
    case item_state::skipped:
      if (x.untrusted) return standing::untrusted;
      return x.skipped_for == skip_reason::paths ? standing::off_paths : standing::skipped;
    case item_state::superseded:
      return x.by_close || x.reason == supersede_reason::closed ||
                     x.reason == supersede_reason::while_closed || x.reason == supersede_reason::later_stage
                 ? standing::closed
                 : standing::outrun;
    default:
      return standing::queued;
  }
}

/// Among those of one weight, the latest decides.
int weight_of(const testimony& x) {
  switch (x.says) {
    case standing::outrun:
    case standing::closed:
      return 0;
    case standing::cancelled:
    case standing::skipped:
    case standing::off_paths:
      return 1;
    case standing::untrusted:
      return 2;
    case standing::passed:
    case standing::failed:
    case standing::stopped:
      return x.hearsay ? 3 : 4;
    default:
      return std::to_underlying(x.says);
  }
}

}  // namespace

bool counts_if_by_writer(const item& x) {
  return does_the_pushes_work(x) && may_be_a_strangers(x);
}

std::optional<testimony> testimony_of(const item& x) {
  if (!sets_status(x)) return std::nullopt;
  testimony said{x.id, x.key, standing_of(x), x.changed_at, x.reason == supersede_reason::repeat, x.url};
  if (const auto& earlier = x.earlier_run; earlier && (said.says < standing::passed || said.hearsay))
    said = {x.id, x.key, earlier->found == verdict::passed ? standing::passed : standing::failed,
            earlier->ended};
  return said;
}

testimony deciding(std::span<const testimony> all) {
  // A worker that has skipped the head of the same pull request since shows that it has been allowed.
  const auto still_holds = [all](const testimony& x) {
    return x.says != standing::untrusted || std::ranges::none_of(all, [&x](const testimony& y) {
             return (y.says == standing::skipped || y.says == standing::off_paths) && y.key == x.key &&
                    y.at >= x.at;
           });
  };
  return std::ranges::max(all | std::views::filter(still_holds), {},
                          [](const testimony& x) { return std::tuple{weight_of(x), x.at, x.item}; });
}

std::string describe(standing shown, std::string_view head, bool of_job) {
  switch (shown) {
    case standing::outrun:
      return "Skipped for a newer push";
    case standing::closed:
      return "Skipped, since it was closed";
    case standing::cancelled:
    case standing::stopped:
      return "Cancelled";
    case standing::skipped:
      return "Skipped: there was nothing to do";
    case standing::off_paths:
      return "Skipped: none of its paths has changed";
    case standing::untrusted:
      return of_job ? fmt::format("Waiting for /ok {:.64}", head) : "Waiting for an operator to allow it";
    case standing::passed:
      return "Passed";
    case standing::failed:
      return "Failed";
    case standing::parked:
      return "Queued, and parked until an operator retries it";
    case standing::queued:
      return "Queued";
    case standing::running:
      return "Running";
  }
  std::unreachable();
}

}  // namespace headway::rules
