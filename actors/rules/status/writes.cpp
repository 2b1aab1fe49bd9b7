#include "actors/rules/status/writes.hpp"

#include <map>

#include <fmt/core.h>

#include "actors/rules/status/standing.hpp"
#include "store/base/text.hpp"

namespace headway::rules {
namespace {

constexpr duration fleeting{1500};

bool changes_testimony(const item_ptr& before, const item& after) {
  const std::optional<testimony> now = after.removed ? std::nullopt : testimony_of(after);
  if (!now) return false;
  const std::optional<testimony> earlier =
      before && before->lane == after.lane ? testimony_of(*before) : std::nullopt;
  return !earlier || earlier->says != now->says || earlier->url != now->url;
}

}  // namespace

void hand_over_statuses(lineage_edit& next) {
  if (!next.state().policy().status) return;
  std::map<item_id, store::item_change> net;
  for (const store::item_change& each : next.changed_items())
    net.try_emplace((each.after ? each.after : each.before)->id, each).first->second.after = each.after;
  for (const auto& [id, each] : net)
    if (each.after && changes_testimony(each.before, *each.after)) next.hand_over(status_lane(), *each.after);
}

lineage_key status_key(const item& about) {
  // By its id, the writes from before and after a rename stay in one order.
  const item_facts& facts = about.facts;
  return {fmt::format("{}/{}:{}@{}{}", about.lane.value, facts.source,
                      facts.repository_id.empty() ? start_of(lower_case(facts.repository), max_name_size)
                                                  : facts.repository_id,
                      about.head(), facts.on_branch ? "/push" : "")};
}

item_facts status_facts(const handover& owed) {
  const item_facts& about = owed.about.facts;
  return {.role = item_role::replaceable,
          .event = "status",
          .repository = about.repository,
          .version = owed.id.stamp,
          .group = repository_group(about.source, about.repository)};
}

duration status_delay(const item& about) {
  return about.live() ? fleeting : duration{};
}

std::string repository_group(std::string_view source, std::string_view repository) {
  return start_of(fmt::format("{}:{}", source, lower_case(repository)), max_name_size);
}

}  // namespace headway::rules
