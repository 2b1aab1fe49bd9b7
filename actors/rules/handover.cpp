#include "actors/rules/handover.hpp"

#include <algorithm>
#include <ranges>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "actors/rules/publication/key.hpp"
#include "actors/rules/result_keys.hpp"
#include "actors/rules/status/writes.hpp"
#include "store/base/text.hpp"

namespace headway::rules {
namespace {

std::string notice_key(const item& x) {
  if (!speaks_for_a_head(x)) return fmt::format("{}/{}", x.lane.value, to_string(x.id));
  const bool usual_work = x.facts.work_name() == x.facts.event && !x.facts.command;
  return fmt::format("{}/{}@{}{}", x.lane.value, x.key.value, x.facts.head,
                     usual_work ? "" : '/' + x.facts.work_name());
}

bool deserves_notice(const store::item_change& change) {
  if (!change.moves()) return false;
  const item& x = *change.after;
  return (x.lease || !x.live()) && x.history.back().why != cause::imported;
}

item_facts facts_of_result(const carried_result& result, const item& made_by, const lane_policy& to) {
  const item_facts& about = made_by.facts;
  item_facts facts{.repository = result.repository,
                   .number = result.number,
                   .head = made_by.head(),
                   .group = made_by.claimed_in,
                   .priority = about.priority,
                   .subject = result.subject,
                   .from_item = made_by.id};
  if (!to.writes_to_forge) return facts;
  facts.source = about.source;
  if (lower_case(result.repository) == lower_case(about.repository))
    facts.repository_id = about.repository_id;
  if (facts.group.empty()) facts.group = repository_group(about.source, result.repository);
  return facts;
}

}  // namespace

bool speaks_for_a_head(const item& x) {
  return x.facts.role == item_role::replaceable && !x.facts.head.empty();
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
  x.result_in = {given.lane,
                 result_key_for(next.record(), publication_key(repository, *number, carried.subject))};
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

std::optional<item> subject_of_notice(const item& superseded, std::span<const item_ptr> same_head) {
  item_ptr standing;
  bool may_run = false;
  std::optional<review_tuple> last_cut_short;
  for (const item_ptr& x : same_head) {
    if (!speaks_for_a_head(*x) || notice_key(*x) != notice_key(superseded)) continue;
    if (x->id == superseded.id || x->state == item_state::superseded)
      last_cut_short = std::max(last_cut_short, x->issued);
    else if (x->live())
      may_run = true;
    else if (!standing || x->changed_at > standing->changed_at)
      standing = x;
  }
  if (!standing) return may_run ? std::nullopt : std::optional{superseded};
  // The tuples of two lanes do not show which of their runs was told of last.
  if (superseded.issued && std::ranges::count(superseded.history, cause::moved, &transition::why) > 0)
    return *standing;
  // This is not left to one that may run: by its end, retention may have removed the one that was cut short.
  return last_cut_short > standing->issued ? std::optional{*standing} : std::nullopt;
}

lineage_key destination_of(const handover& owed) {
  if (is_for_status(owed)) return status_key(owed.about);
  return owed.result ? owed.about.result_in->key : lineage_key{notice_key(owed.about)};
}

item_facts facts_of(const handover& owed, const lane_policy& to) {
  if (is_for_status(owed)) return status_facts(owed);
  if (owed.result) return facts_of_result(*owed.result, owed.about, to);
  const item_facts& about = owed.about.facts;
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
  return enqueue{std::move(facts), std::move(body),
                 is_for_status(owed) ? status_delay(owed.about) : duration{}};
}

}  // namespace headway::rules
