// An operator acts on one item, or on many.
#include <ranges>
#include <utility>

#include <fmt/core.h>

#include "actors/rules/apply.hpp"
#include "actors/rules/publication/tuples.hpp"
#include "actors/rules/strangers/admission.hpp"

namespace headway::rules {
namespace {

std::unexpected<refusal> no_such_item(item_id id) {
  return refuse(refusal_code::not_found, fmt::format("there is no item {}", to_string(id)));
}

std::unexpected<refusal> wrong_state(const item& x, std::string_view but) {
  const std::string_view remedy =
      x.lease ? R"(; to stop its run, cancel it with --running, or "running": true)" : "";
  return refuse(refusal_code::wrong_state,
                fmt::format("item {} is {}; {}{}", to_string(x.id), name_of(x.state), but, remedy));
}

result<answer> retry_item(lineage_edit& next, const item_ptr& found, const retry& asked) {
  if (found->waiting() && !asked.now)
    return wrong_state(*found, "to end its wait at once, add \"now\": true");
  if (found->lease) return wrong_state(*found, "it cannot be retried while it runs");
  if (asked.only_from && found->state != asked.only_from) return wrong_state(*found, "it has moved on");
  if (const auto bar = bar_to_publishing(next.state(), *found)) return wrong_state(*found, *bar);
  if (asked.automatic && found->facts.once) return wrong_state(*found, "only an operator can repeat it");
  if (!found->payload.body) return wrong_state(*found, "it has no payload to run with");

  item x = *found;
  if (asked.now && x.facts.role == item_role::replaceable) next.record().burst_began_at.reset();
  const cause by_hand = asked.force ? cause::forced : cause::retried;
  next.reopen(x, asked.automatic ? cause::tried_again : by_hand);
  x.forced = x.forced || (found->live() && found->forced);
  if (asked.force) allow_by_hand(next.record(), x);
  x.second_chances += asked.automatic ? 1 : 0;
  return answer{.item = next.put(found, std::move(x))};
}

result<answer> cancel_item(lineage_edit& next, const item_ptr& found, const cancel& asked) {
  if (!found->live() || (found->lease && !asked.running))
    return wrong_state(*found, "only a waiting or parked item can be cancelled");

  item x = *found;
  if (!x.lease)
    next.fail_by_hand(x);
  else if (std::exchange(x.ending, lease_ending::cancelled) != lease_ending::cancelled)
    next.remark(x, cause::cancelled);
  return answer{.item = next.put(found, std::move(x))};
}

}  // namespace

result<answer> apply(lineage_edit& next, const retry& asked) {
  const item_ptr found = next.recalled_item(asked.id);
  return found ? retry_item(next, found, asked) : no_such_item(asked.id);
}

result<answer> apply(lineage_edit& next, const park& asked) {
  const item_ptr found = next.recalled_item(asked.id);
  if (!found) return no_such_item(asked.id);
  if (!found->waiting()) return wrong_state(*found, "only a waiting item can be parked");

  item x = *found;
  next.move(x, item_state::parked, cause::parked);
  return answer{.item = next.put(found, std::move(x))};
}

result<answer> apply(lineage_edit& next, const cancel& asked) {
  const item_ptr found = next.recalled_item(asked.id);
  return found ? cancel_item(next, found, asked) : no_such_item(asked.id);
}

result<answer> apply(lineage_edit& next, const act_on_all& asked) {
  answer reply;
  // The newest first, since only one item of a tuple can be retried, and a mark that is full takes no more.
  for (const item_ptr& x : std::views::reverse(next.stored().items)) {
    if (!next.owns(*x) || x->state != asked.state) continue;
    const result<answer> done = asked.action == bulk_action::retry
                                    ? retry_item(next, x, {.id = x->id, .now = x->waiting()})
                                    : cancel_item(next, x, {x->id});
    reply.changed += done ? 1 : 0;
  }
  return reply;
}

}  // namespace headway::rules
