#include "actors/rules/handover.hpp"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "actors/rules/publication/key.hpp"

namespace headway::rules {
namespace {

std::string notice_key(const item& x) {
  return speaks_for_a_head(x) ? fmt::format("{}/{}@{}", x.lane.value, x.key.value, x.facts.head)
                              : fmt::format("{}/{}", x.lane.value, to_string(x.id));
}

bool deserves_notice(const store::item_change& change) {
  if (!change.moves()) return false;
  const item& x = *change.after;
  return (x.lease || !x.live()) && x.history.back().why != cause::imported;
}

}  // namespace

bool speaks_for_a_head(const item& x) {
  return x.facts.role == item_role::replaceable && !x.facts.head.empty();
}

std::string subject_of(const item& claimed, const lane_policy& policy) {
  return claimed.facts.ordered() ? policy.subject : to_string(claimed.id);
}

result<void> hand_over_result(lineage_edit& next, item& x, const reported_result& given) {
  if (!x.issued)
    return refuse(refusal_code::wrong_lane_kind,
                  "a publication has no claim's tuple to publish a result under");
  const std::string repository = given.repository.value_or(x.facts.repository);
  const std::optional<std::int64_t> number = given.number ? given.number : x.facts.number;
  if (!number || !is_repository(repository))
    return refuse(
        refusal_code::invalid_request,
        fmt::format("item {} is about no pull request, so its result needs a repository and a number",
                    to_string(x.id)));

  carried_result carried{repository, *number, given.subject.value_or(subject_of(x, next.state().policy())),
                         given.payload};
  x.result_in = {given.lane, publication_key(repository, *number, carried.subject)};
  next.hand_over(given.lane, x, std::move(carried));
  return {};
}

void hand_over_notices(lineage_edit& next) {
  const std::optional<lane_name>& to = next.state().policy().notices_to;
  if (!to) return;
  // The notices of one decision have one version, so each key gets only its last.
  std::set<std::string> told;
  for (const store::item_change& each : std::views::reverse(next.changed_items()))
    if (deserves_notice(each) && told.insert(notice_key(*each.after)).second)
      next.hand_over(*to, *each.after);
}

bool another_has_its_head(const item& superseded, std::span<const item_ptr> same_head) {
  return std::ranges::any_of(same_head, [&](const item_ptr& x) {
    return x->id != superseded.id && speaks_for_a_head(*x) && x->state != item_state::superseded;
  });
}

lineage_key destination_of(const handover& owed) {
  return owed.result ? owed.about.result_in->key : lineage_key{notice_key(owed.about)};
}

item_facts facts_of(const handover& owed) {
  const item_facts& about = owed.about.facts;
  if (const auto& result = owed.result)
    return {.repository = result->repository,
            .number = result->number,
            .head = about.head,
            .subject = result->subject,
            .from_item = owed.about.id};
  return {.role = item_role::replaceable,
          .event = "outcome",
          .action = std::string{name_of(owed.about.state)},
          .repository = about.repository,
          .number = about.number,
          .version = owed.id.stamp,
          .head = about.head};
}

command arrival_of(const handover& owed, item_facts facts, packed_body body) {
  if (owed.result) return publish{std::move(facts), std::move(body), *owed.about.issued};
  return enqueue{std::move(facts), std::move(body)};
}

}  // namespace headway::rules
