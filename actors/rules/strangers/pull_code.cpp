#include "actors/rules/strangers/pull_code.hpp"

#include <algorithm>
#include <tuple>

#include "actors/rules/coalescing/barriers.hpp"
#include "actors/rules/coalescing/newer.hpp"

namespace headway::rules {
namespace {

/// A comment on a pull request takes a head only together with where that lies.
bool can_tell(const item_facts& other, const item_facts& about) {
  if (other.head.empty() || other.origin == head_origin::untold) return false;
  if (about.origin != head_origin::untold) return other.ordered();
  return other.origin != head_origin::none && other.source == about.source && other.number == about.number;
}

/// Those that arrived around `x`, can tell its code and stand on that side of it, the latest time first.
std::vector<item_ptr> witnesses(const lineage& state, const item& x, bool before) {
  std::vector<item_ptr> found;
  // However many comments there are, the pushes are not lost among them.
  for (const trait with : {trait::ordered, trait::any}) {
    std::ranges::move(state.in_order().highest({.with = with, .to = state.place_of(x)}, max_peers),
                      std::back_inserter(found));
    std::ranges::move(state.in_order().lowest({with, state.place_of(x)}, max_peers),
                      std::back_inserter(found));
    if (x.facts.origin != head_origin::untold) break;
  }
  std::erase_if(found, [&](const item_ptr& y) {
    return !can_tell(y->facts, x.facts) || stands_before(state, *y, x) != before;
  });
  const bool by_version = state.policy().order == lane_order::source;
  std::ranges::sort(found, std::greater{}, [&](const item_ptr& y) {
    return std::pair{by_version ? y->facts.version : std::nullopt, y->arrival};
  });
  return found;
}

pull_code code_of(const item_facts& facts) {
  return code_told_by(facts).value_or(pull_code{facts.head});
}

}  // namespace

std::optional<pull_code> code_told_by(const item_facts& facts) {
  if (facts.origin == head_origin::fork) return pull_code{facts.head, facts.fork_owner};
  return facts.origin == head_origin::own ? std::optional{pull_code{facts.head}} : std::nullopt;
}

std::optional<pull_code> code_before(const lineage& state, const item& x) {
  const item_ptr newest = recency{state}.newest_of(witnesses(state, x, true));
  return newest ? std::optional{code_of(newest->facts)} : std::nullopt;
}

std::optional<pull_code> code_after(const lineage& state, const item& x) {
  const std::vector<item_ptr> later = witnesses(state, x, false);
  if (later.empty()) return std::nullopt;
  const item_facts& first = later.back()->facts;
  pull_code code = code_of(first);
  // What the head reconciler makes up has zeros there.
  if (!first.before.empty() && !is_zeros(first.before)) code.head = first.before;
  return code;
}

}  // namespace headway::rules
