// Why an item runs although it might have been superseded.
#include <fmt/format.h>

#include "actors/rules/coalescing/barriers.hpp"
#include "actors/rules/explain.hpp"
#include "actors/rules/explain_parts.hpp"
#include "actors/rules/schedule.hpp"
#include "store/base/text.hpp"

namespace headway::rules {

std::optional<explanation> explainer::why_kept(const item_ptr& x) const {
  using enum explanation_code;
  if (x->facts.lacks)
    return explanation{unreadable,
                       fmt::format("It cannot coalesce, since its payload has no {} that can be read.",
                                   name_of(*x->facts.lacks))};
  if (x->overtaken)
    return explanation{overtaken,
                       "It came late: a push or a close that stands after it had been handed out already."};
  if (x->after_close) return explanation{after_close, "It was claimed for a pull request that was closed."};
  if (x->unseen)
    return explanation{
        unseen, "Its author may not have seen the run before it: that had not passed when it was written."};
  for (const cause why : {cause::reopened_after_close, cause::reopened_as_newest})
    if (const transition* const step = x->state == item_state::superseded ? nullptr : latest_step(*x, why))
      return explanation{reopened,
                         fmt::format("Reopened since {}, which is older, ran after it.", name(*step->by)),
                         step->by};
  if (x->second_chances > 0 && x->state != item_state::superseded)
    return explanation{reopened, fmt::format("It had failed, and the head reconciler has tried it again {}.",
                                             counted(x->second_chances, "time"))};
  if (x->facts.role != item_role::replaceable || x->state == item_state::superseded) return std::nullopt;
  if (x->facts.several_refs)
    return explanation{several_refs, "Kept whatever is newer, since it pushed other refs too."};
  if (x->forced) {
    const transition* const kept = latest_step(*x, cause::kept);
    const transition* const by_hand = latest_step(*x, cause::forced);
    if (kept && (!by_hand || by_hand < kept))
      return explanation{live_head, "Kept, since the forge says that this is the pull request's head."};
    return explanation{forced, "Kept whatever is newer, since an operator forced it."};
  }
  return why_among_rivals(x);
}

std::optional<explanation> explainer::why_among_rivals(const item_ptr& x) const {
  // An item is judged when it is claimed, so what came after that had no say.
  const transition* const claimed = latest_step(*x, cause::claimed);
  if (x->waiting() ? cover_of(state_, x).has_value() : !claimed) return std::nullopt;
  recency order{whole_};
  for (const item_ptr& y : neighbours_) {
    const bool rival = y->id != x->id && y->facts.work_name() == x->facts.work_name() && y->facts.ordered() &&
                       y->facts.command == x->facts.command &&
                       (y->waiting() || y->lease || y->ever_completed);
    if (!rival || (!x->waiting() && y->received_at > claimed->at)) continue;
    if (auto found = why_beside(*x, *y, order)) return found;
  }
  return std::nullopt;
}

std::optional<explanation> explainer::why_beside(const item& x, const item& y, recency& order) const {
  using enum explanation_code;
  if (order.newer(x, y)) return std::nullopt;
  if (order.newer(y, x)) {
    const auto between = std::ranges::find_if(neighbours_, [&](const item_ptr& z) {
      return z->facts.role == item_role::barrier && stands_before(whole_, x, *z) &&
             stands_before(whole_, *z, y);
    });
    if (between == neighbours_.end()) return std::nullopt;
    return explanation{barrier,
                       fmt::format("Kept although {} is newer: item {}, a barrier between them, needs it.",
                                   name(y.id), to_string((*between)->id)),
                       (*between)->id};
  }
  const bool tie = x.facts.version == y.facts.version && x.ahead == y.ahead;
  const std::string_view why_tied = x.facts.version
                                        ? "they have the same version, and nothing else tells which came last"
                                        : "they have no time, and no commit links them";
  return explanation{tie ? tied : incomparable,
                     fmt::format("Kept, since it cannot be ordered against {}: {}. Both run.", name(y.id),
                                 tie ? why_tied : "their versions cannot be compared"),
                     y.id};
}

}  // namespace headway::rules
