#include "actors/rules/coalescing/covering.hpp"

#include <algorithm>

#include "actors/rules/coalescing/barriers.hpp"
#include "actors/rules/coalescing/made_up.hpp"

namespace headway::rules {
namespace {

/// A comment that may be a stranger's stands in only for its author's own.
bool has_standing(const item& y, const item& x) {
  if (!y.facts.needs_writer() || y.allowed) return true;
  const account& author = *y.facts.commenter;
  if (author.writer) return y.untrusted != distrust::author;
  return !y.untrusted && !author.name.empty() && author == x.facts.commenter;
}

std::optional<retirement> find_cover(const lineage& state, const item_ptr& x, recency& order) {
  if (x->facts.role != item_role::replaceable || x->forced || x->facts.several_refs) return std::nullopt;
  const item_test covers = [&](const item_ptr& y) {
    if ((y->facts.command && !x->facts.command) || (x->lease && repeats(state, *y, *x))) return false;
    return has_standing(*y, *x) && (y->ever_completed || !barrier_between(state, *x, *y));
  };
  std::vector<item_ptr> found;
  if (state.in_order().first({trait::barrier})) {
    order.find_newer(*x, before_next_barrier(state, trait::coverer, *x), covers, found);
    order.find_newer(*x, {trait::proven}, covers, found);
  } else {
    order.find_newer(*x, {trait::coverer}, covers, found);
  }
  const item_ptr newest = order.newest_of(found);
  if (!newest) return std::nullopt;
  return retirement{x, newest->id, *order.newer(*newest, *x), newest};
}

}  // namespace

bool repeats(const lineage& state, const item& y, const item& x) {
  const item_facts& a = y.facts;
  const item_facts& b = x.facts;
  if (state.policy().repeats == repeat_handling::run ||
      !(a.push || a.marks_ready || is_push_made_up_for(b, a)) || a.several_refs || y.forced || y.asked_for)
    return false;
  return y.id != x.id && a.role == item_role::replaceable && b.role == item_role::replaceable &&
         a.work_name() == b.work_name() && !a.head.empty() && same_commit(a.head, b.head) &&
         a.base == b.base && (a.draft == b.draft || a.marks_ready);
}

std::optional<retirement> cover_of(const lineage& state, const item_ptr& x) {
  recency order{state};
  return find_cover(state, x, order);
}

bool is_outdated(const lineage& state, const item_ptr& x) {
  recency order{state};
  if (find_cover(state, x, order)) return true;
  if (x->facts.role != item_role::replaceable || x->forced) return false;
  std::vector<item_ptr> found;
  order.find_newer_of_other_work(
      *x, trait::coverer,
      [&](const item_ptr& y) { return y->ever_completed || !barrier_between(state, *x, *y); }, found);
  return !found.empty();
}

std::vector<retirement> covered_items(const lineage& state, std::size_t limit) {
  recency order{state};
  std::vector<retirement> found;
  std::size_t uncovered = 0;
  state.in_order().each({trait::supersedable}, [&](const item_ptr& x) {
    if (auto cover = find_cover(state, x, order))
      found.push_back(std::move(*cover));
    else
      ++uncovered;
    return found.size() < limit && uncovered < max_uncovered;
  });
  return found;
}

head_coverage coverage_of(const lineage& state, std::string_view head, std::span<const item_ptr> with_head) {
  head_coverage out{.ignored = std::ranges::count(state.record().ignored_heads, head) > 0};
  for (const item_ptr& x : with_head) {
    if (x->facts.role != item_role::replaceable || (x->state == item_state::superseded && !x->done()))
      continue;
    // A stranger's comment must not hide that the head's own event was lost.
    if (x->facts.commenter && (x->untrusted || x->by_stranger)) continue;
    out.covered = true;
    out.current = out.current || !is_outdated(state, x);
  }
  return out;
}

}  // namespace headway::rules
