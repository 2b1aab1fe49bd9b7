#include "http/webhooks/shape.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "http/webhooks/job_shape.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

bool lists(const event_list& events, const item_facts& facts) {
  return std::ranges::any_of(events, [&facts](const std::string& name) {
    return name == facts.event || name == facts.event + '.' + facts.action;
  });
}

/// Gitea's `delete` goes with the pushes, whose work it ends.
bool lists_work(const event_list& events, const item_facts& facts) {
  return facts.work.empty() ? lists(events, facts) : std::ranges::count(events, facts.work) > 0;
}

bool is_replaceable(const source& from, const item_facts& facts) {
  return from.replaceable ? lists_work(*from.replaceable, facts) : facts.role == item_role::replaceable;
}

/// The source's settings are the last rules of every lane.
void apply_settings(shaping& so_far, const source& from, const parsed_webhook& read) {
  const item_facts& facts = read.facts;
  const auto rule = [&so_far](bool holds, const rule_effects& sets) { return holds && so_far.take(sets); };
  const bool plain_drafts = from.drafts == draft_role::plain;
  rule(lists(from.ignore, facts), {.ignore = true});
  rule(lists(from.barriers, facts), {.role = item_role::barrier});
  rule(facts.role == item_role::closing && !facts.on_branch, {.role = item_role::closing});
  rule(plain_drafts && facts.draft, {.role = item_role::plain});
  rule(plain_drafts && read.marks_ready, {.role = item_role::replaceable});
  rule(is_replaceable(from, facts) && read.may_cover, {.role = item_role::replaceable});
  rule(true, {.ignore = false, .role = item_role::plain});
}

const std::vector<lane_name>& lanes_of(const source& from, const item_facts& facts) {
  for (const event_route& route : from.routes)
    if (lists(route.events, facts) || (is_replaceable(from, facts) && lists_work(route.events, facts)))
      return route.lanes;
  return from.lanes;
}

void give_version(item_facts& facts, const std::string& written) {
  const auto number = whole_number(written);
  facts.version = number ? std::optional<item_version>{*number} : parse_time(written);
  if (!facts.version)
    facts.lacks = needed_fact::time;
  else if (facts.lacks == needed_fact::time)
    facts.lacks.reset();
}

void give_key(delivery& made, const parsed_webhook& read, const std::optional<std::string>& by_rule) {
  item_facts& facts = made.facts;
  if (by_rule) {
    made.key = key_in(facts.source, "", *by_rule);
    if (facts.lacks == needed_fact::number || facts.lacks == needed_fact::repository) facts.lacks.reset();
    return;
  }
  made.subject = read.subject;
  if (facts.role == item_role::replaceable && !read.own_subject.empty() && !facts.lacks) {
    made.subject = read.own_subject;
    // A missing time counts as 1970: older than any real time, and tied with other missing ones.
    facts.version = facts.version.value_or(timestamp{});
  }
  if (!made.subject.empty()) made.key = key_in(facts.source, lower_case(facts.repository), made.subject);
}

/// The first rule that says anything about it decides.
std::string what_ignores(const shaping& how, const source& from) {
  const auto rule =
      std::ranges::find_if(how.matched, [](const event_rule* x) { return x->sets.ignore.has_value(); });
  return rule == how.matched.end() ? fmt::format("the setting sources.{}.ignore", from.name)
                                   : fmt::format(R"(the rule "{}")", (*rule)->name);
}

void give_lock(delivery& made, const text_template& lock, event_view& event) {
  const std::string key = made.key ? made.key->value : "";
  made.facts.lock = within(max_name_size, lock.fill(event, key).value_or(""));
  made.facts.lock_lacks = lock.lacking_part(event, key);
  if (made.facts.lock_lacks.empty()) made.lock = lock.with_only_names(event);
}

/// `how` is what the lane's own rules have made of the event.
delivery shape_by(shaping how, const lane_name& lane, const source& from, const parsed_webhook& read,
                  event_view& event) {
  const auto own = from.shaping->find(lane);
  const bool role_by_rule = how.chosen.role.has_value();
  apply_settings(how, from, read);
  const rule_effects& chosen = how.chosen;
  const auto filled = [&event](const std::optional<text_template>& text) {
    return text ? text->fill(event) : std::nullopt;
  };

  delivery made{.ignored = read.ping || *chosen.ignore,
                .ignored_by = *chosen.ignore && !read.ping ? what_ignores(how, from) : "",
                .brings_head = read.facts.push || read.facts.ordered(),
                .lane = lane,
                .facts = read.facts,
                .matched = std::move(how.matched)};
  item_facts& facts = made.facts;
  facts.shaped_by = std::move(how.shaped_by);
  facts.work = chosen.work.value_or(facts.work);
  // Where a branch's pushes are replaceable, its deletion closes it.
  const bool deletes = facts.on_branch && facts.role == item_role::closing;
  facts.role = deletes && chosen.role == item_role::replaceable ? item_role::closing : *chosen.role;
  if (const auto version = filled(chosen.version)) give_version(facts, *version);
  give_key(made, read, filled(chosen.key));
  facts.priority = chosen.priority.value_or(duration{});
  facts.once = chosen.once.value_or(false);
  facts.writers_only = chosen.writers_only.value_or(false);
  if (chosen.lock) give_lock(made, *chosen.lock, event);
  // The close itself undoes no close, so a rule may have it set off a deployment.
  if (read.facts.role == item_role::closing && !facts.ordered()) facts.closed = false;
  if (own != from.shaping->end()) facts.group = own->second.group_of(event, made.key);

  if (!facts.ordered()) facts.lacks.reset();
  if (!made.key || (facts.lacks && facts.role == item_role::replaceable)) facts.role = item_role::plain;
  facts.command = facts.ordered() && (role_by_rule || chosen.work) && event.details().text;
  // Work of its own takes a label or the like out of the pull request's order, but not a push or an opening.
  facts.tells_state =
      facts.tells_state && facts.ordered() && !facts.commenter && (read.facts.ordered() || !chosen.work);
  return made;
}

delivery shape_for(const lane_name& lane, const source& from, const parsed_webhook& read, event_view& event) {
  const auto own = from.shaping->find(lane);
  if (own == from.shaping->end() || read.ping) return shape_by({}, lane, from, read, event);
  if (!own->second.job)
    return shape_by(apply_event_rules(own->second.event_rules, event), lane, from, read, event);

  const job_choice chosen = choose_for_job(*own->second.job, from, read, event);
  delivery made = shape_by(chosen.how, lane, from, read, event);
  made.ignored_by = chosen.ignored_by;
  add_job_facts(made.facts, chosen, read, event);
  return made;
}

bool is_own_comment(const source& from, const item_facts& facts, event_view& event) {
  if (!facts.commenter) return false;
  const std::optional<std::string>& text = event.details().text;
  if (!text || !text->starts_with(marker_start)) return false;
  const auto author = from.writes_as->get();
  return author->empty() || is_among(*facts.commenter, {*author});
}

}  // namespace

lineage_key key_in(std::string_view source_name, std::string_view repository, std::string_view subject) {
  return {within(max_lineage_key_size, fmt::format("{}:{}{}", source_name, repository, subject))};
}

std::vector<delivery> shape(const source& from, const parsed_webhook& read, event_view& event) {
  std::vector<delivery> all;
  for (const lane_name& lane : lanes_of(from, read.facts)) all.push_back(shape_for(lane, from, read, event));
  if (is_own_comment(from, read.facts, event))
    for (delivery& each : all)
      each = {.ignored = true,
              .ignored_by = "Headway, which wrote the comment",
              .lane = each.lane,
              .facts = read.facts};
  return all;
}

}  // namespace headway::http
