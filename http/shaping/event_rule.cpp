#include "http/shaping/event_rule.hpp"

#include <algorithm>

namespace headway::http {

bool event_rule::fits(event_view& event) const {
  const auto holds = [&event](const condition& each) {
    return std::ranges::any_of(event.values_of(each.of), [&](const std::string& value) {
      return std::ranges::any_of(each.any_of, [&](const pattern& wanted) { return wanted.matches(value); });
    });
  };
  return std::ranges::all_of(when, holds) && (unless.empty() || !std::ranges::all_of(unless, holds));
}

std::string lane_shaping::group_of(event_view& event, const std::optional<lineage_key>& key) const {
  return group ? within(max_name_size, group->fill(event, key ? key->value : "").value_or("")) : "";
}

bool shaping::take(const rule_effects& more) {
  bool took = false;
  const auto offer = [&](auto rule_effects::* effect) {
    if (chosen.*effect || !(more.*effect)) return;
    chosen.*effect = more.*effect;
    took = true;
  };
  offer(&rule_effects::ignore);
  offer(&rule_effects::role);
  offer(&rule_effects::work);
  offer(&rule_effects::key);
  offer(&rule_effects::version);
  offer(&rule_effects::priority);
  offer(&rule_effects::lock);
  offer(&rule_effects::once);
  offer(&rule_effects::writers_only);
  return took;
}

std::string group_in(const shaping_book& book, const lane_name& lane, const std::optional<lineage_key>& key,
                     const item_facts& facts, std::string_view payload) {
  const auto found = book.find(lane);
  if (found == book.end() || !found->second.group) return "";
  const json_view parsed = json_view::parse(payload).value();
  event_view event{facts, parsed};
  return found->second.group_of(event, key);
}

shaping apply_event_rules(std::span<const event_rule> event_rules, event_view& event) {
  shaping out;
  for (const event_rule& rule : event_rules) {
    if (!rule.fits(event)) continue;
    out.matched.push_back(&rule);
    if (out.take(rule.sets)) out.shaped_by.push_back(rule.name);
  }
  return out;
}

}  // namespace headway::http
