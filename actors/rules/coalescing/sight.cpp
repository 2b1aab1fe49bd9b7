#include "actors/rules/coalescing/sight.hpp"

#include <chrono>

namespace headway::rules {
namespace {

item_ptr close_that_ran_last(const lineage& state) {
  const item_ptr last = state.last_run();
  return last && last->facts.role == item_role::closing ? last : nullptr;
}

bool is_comment(const item_facts& facts) {
  return facts.command || facts.commenter;
}

}  // namespace

bool is_unseen(const lineage& state, const item& barrier) {
  const item_ptr last = state.last_run();
  const std::optional<time_point> passed_at = last ? state.record().last_run->passed_at : std::nullopt;
  // A sender whose clock is ahead cannot have seen what ended after its barrier had arrived.
  if (!passed_at || *passed_at > barrier.received_at) return true;
  if (!last->head().empty() && !barrier.head().empty() && !same_commit(last->head(), barrier.head()))
    return true;

  const timestamp* const own =
      barrier.facts.version ? std::get_if<timestamp>(&*barrier.facts.version) : nullptr;
  const auto second_of = [](time_point at) { return std::chrono::floor<std::chrono::seconds>(at); };
  return second_of(*passed_at) >= second_of(own != nullptr ? to_time_point(*own) : barrier.received_at);
}

bool finds_it_closed(const lineage& state, const item& x) {
  const item_facts& facts = x.facts;
  if (x.forced || facts.role == item_role::closing) return false;
  if (facts.closed) return true;
  // A push or a reopening has its own rules against a close.
  const item_ptr close = facts.ordered() && !is_comment(facts) ? nullptr : close_that_ran_last(state);
  if (!close) return false;
  // A later payload that does not say closed shows a reopening, which the lane may have left out.
  return facts.source.empty() || !facts.version || !close->facts.version ||
         facts.version <= close->facts.version;
}

std::optional<retirement> outrun_by_close(const lineage& state, const item_ptr& x) {
  if (x->facts.role != item_role::replaceable || !is_comment(x->facts) || !finds_it_closed(state, *x))
    return std::nullopt;
  const item_ptr close = close_that_ran_last(state);
  return retirement{x, close ? std::optional{close->id} : std::nullopt, supersede_reason::closed};
}

}  // namespace headway::rules
