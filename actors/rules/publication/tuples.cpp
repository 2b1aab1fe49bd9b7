#include "actors/rules/publication/tuples.hpp"

#include <fmt/core.h>

namespace headway::rules {
namespace {

/// Bounds a search through items that leases protect.
constexpr std::size_t max_protected = 1000;

/// The fence remembers its item's id after the item has been removed.
std::optional<item_id> id_for(const lineage& state, const review_tuple& tuple) {
  const fence& greatest = *state.record().greatest;
  if (tuple == greatest.tuple && greatest.published) return greatest.item;
  if (const item_ptr found = item_for(state, tuple)) return found->id;
  return greatest.item;
}

}  // namespace

std::string describe(const producer& run) {
  return run.run_attempt == 1 ? "run " + run.run_id
                              : fmt::format("run {} (attempt {})", run.run_id, run.run_attempt);
}

bool below_fence(const lineage& state, const review_tuple& tuple) {
  return state.record().greatest && tuple < state.record().greatest->tuple;
}

bool is_published(const lineage& state, const review_tuple& tuple) {
  const auto& greatest = state.record().greatest;
  return (greatest && greatest->tuple == tuple && greatest->published) ||
         state.ranked().first(same_tuple(trait::proven, tuple));
}

item_ptr item_for(const lineage& state, const review_tuple& tuple) {
  for (const trait each : {trait::proven, trait::leased, trait::waiting, trait::live})
    if (item_ptr found = state.ranked().first(same_tuple(each, tuple))) return found;
  return state.ranked().last(same_tuple(trait::finished, tuple));
}

std::optional<std::string_view> bar_to_publishing(const lineage& state, const item& x) {
  if (!x.publishes || x.live()) return std::nullopt;
  if (below_fence(state, *x.publishes)) return "its tuple is below the fence";
  if (is_published(state, *x.publishes)) return "its tuple has been published";
  if (state.ranked().first(same_tuple(trait::live, *x.publishes))) return "its tuple has a live item";
  return std::nullopt;
}

std::optional<retirement> redundancy_of(const lineage& state, const item_ptr& x) {
  if (!x->publishes) return std::nullopt;
  if (below_fence(state, *x->publishes))
    return retirement{x, id_for(state, state.record().greatest->tuple), supersede_reason::below_fence};
  const std::optional<item_id> kept = id_for(state, *x->publishes);
  if (kept == x->id) return std::nullopt;
  return retirement{x, kept, supersede_reason::duplicate};
}

redundant_items find_redundant(const lineage& state, std::size_t limit, const sort_key& from) {
  redundant_items out;
  state.ranked().each({.with = trait::live, .from = from}, [&](const item_ptr& x) {
    auto redundant = redundancy_of(state, x);
    if (!redundant) return true;
    if (out.eligible.size() == limit || out.protected_by_lease == max_protected)
      out.next = state.rank_of(*x);
    else if (state.ranked().first(same_tuple(trait::leased, *x->publishes)))
      ++out.protected_by_lease;
    else
      out.eligible.push_back(std::move(*redundant));
    return !out.next;
  });
  return out;
}

}  // namespace headway::rules
