// The language of the scenarios. `play` lists its verbs.
#include <algorithm>

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include "actors/rules/backoff.hpp"
#include "actors/rules/coalescing/live_head.hpp"
#include "actors/rules/publication/legacy_key.hpp"
#include "actors/rules/publication/tuples.hpp"
#include "actors/rules/schedule.hpp"
#include "actors/rules/status/standing.hpp"
#include "actors/rules/strangers/pull_code.hpp"
#include "store/format/body.hpp"
#include "store/view.hpp"
#include "tests/actors/rules/story.hpp"

namespace headway::test {
namespace {

/// `3.1` is two numbers, and `3` stands for `3.1`.
std::pair<std::string, std::int64_t> dotted(const std::string& text) {
  const auto dot = text.find('.');
  return {text.substr(0, dot), dot == std::string::npos ? 1 : std::stoll(text.substr(dot + 1))};
}

review_tuple tuple_from(const std::string& text) {
  return {std::stoll(dotted(text).first), dotted(text).second};
}

producer run_from(const story_line& line) {
  const auto [id, attempt] = dotted(line.setting("run").value_or("100"));
  return {id, attempt};
}

std::optional<duration> span_from(const story_line& line, const std::string& name) {
  return line.setting(name).transform([](const std::string& text) { return parse_duration(text).value(); });
}

std::optional<rules::head_check> forge_from(const story_line& line) {
  return line.setting("forge").transform([&](const std::string& head) {
    const auto second = [](const std::string& text) { return to_time_point({std::stoll(text)}); };
    return rules::head_check{head == "down", head, {}, line.setting("as_of").transform(second)};
  });
}

/// Every repository is public, unless a line says otherwise.
void give_people(item_facts& facts, const story_line& line) {
  facts.is_public = !line.has("private");
  if (line.has("own")) facts.origin = head_origin::own;
  if (const auto owner = line.setting("fork")) {
    facts.origin = head_origin::fork;
    facts.fork_owner = {*owner};
  }
  if (const auto author = line.setting("by")) {
    facts.origin = head_origin::untold;
    facts.commenter = {*author};
    facts.head = line.setting("head").value_or("");
    facts.push = false;
  }
  account& who = facts.commenter ? *facts.commenter : facts.fork_owner;
  who.writer = who.by_settings = line.has("trusted");
  if (line.has("trigger")) facts.order = comment_order::run;
  if (const auto head = line.setting("ok")) {
    facts.order = comment_order::allow;
    facts.ordered_head = *head;
  }
}

/// Only mate may push, and the forge knows no pull request.
rules::finding find_out(const rules::lineage& state, const rules::question& asked, const story_line& line) {
  if (asked.kind == rules::question_kind::stored_code) return {asked, rules::code_after(state, *asked.about)};
  if (line.has("away")) return {.asked = asked, .trouble = "502"};
  return {.asked = asked, .writer = asked.who.name == "mate"};
}

std::string state_or_code(const result<rules::answer>& decided) {
  return std::string{decided ? name_of(decided->item->state) : name_of(decided.error().code)};
}

}  // namespace

std::string story::play(const std::string& text) {
  static const std::map<std::string, move> verbs{
      {"lane", &story::configure},     {"wait", &story::wait},
      {"push", &story::arrive},        {"reopen", &story::arrive},
      {"close", &story::arrive},       {"comment", &story::arrive},
      {"barrier", &story::arrive},     {"redeliver", &story::resend},
      {"resend", &story::resend},      {"publish", &story::publish},
      {"import", &story::import},      {"claim", &story::claim},
      {"finish", &story::end_lease},   {"expire", &story::end_lease},
      {"retry", &story::operate},      {"park", &story::operate},
      {"cancel", &story::operate},     {"fence", &story::set_fence},
      {"drain", &story::drain},        {"told", &story::show_item},
      {"code", &story::show_item},     {"reconcile", &story::reconcile},
      {"retention", &story::clean_up}, {"forget", &story::clean_up},
      {"state", &story::show_item},    {"attempts", &story::show_item},
      {"tuple", &story::show_item},    {"artifact", &story::show_item},
      {"stale", &story::show_lineage}, {"held", &story::show_lineage},
      {"due", &story::show_lineage},   {"coverage", &story::show_lineage},
      {"open", &story::show_lineage},  {"totals", &story::show_totals},
      {"shows", &story::show_status}};
  const story_line line{text};
  superseded_.clear();
  const std::string said = (this->*verbs.at(line.verb))(line);
  const bool implied = line.verb == "drain" || line.verb == "finish" || line.verb == "expire";
  return superseded_.empty() || implied ? said : said + ", superseded " + names_of(superseded_);
}

std::string story::configure(const story_line& line) {
  if (line.has("publication")) policy_.kind = lane_kind::publication;
  if (const auto order = line.setting("order")) policy_.order = enum_named<lane_order>(*order).value();
  if (const auto attempts = line.setting("max_attempts")) policy_.max_attempts = std::stoi(*attempts);
  if (line.has("job")) policy_.replies_to = {"replies"};
  if (line.setting("repeats") == "run") policy_.repeats = repeat_handling::run;
  policy_.debounce = span_from(line, "debounce").value_or(policy_.debounce);
  policy_.debounce_max = span_from(line, "debounce_max").value_or(policy_.debounce_max);
  return {};
}

std::string story::wait(const story_line& line) {
  const duration span = parse_duration(line.words.at(0)).value();
  now_ += line.has("backwards") ? -span : span;
  return {};
}

std::string story::arrive(const story_line& line) {
  static const std::map<std::string, item_role> roles{{"push", item_role::replaceable},
                                                      {"reopen", item_role::replaceable},
                                                      {"close", item_role::closing},
                                                      {"comment", item_role::plain},
                                                      {"barrier", item_role::barrier}};
  const std::string& name = line.words.at(0);
  rules::enqueue& sent = sent_[name];
  sent = {.facts = {.role = roles.at(line.verb),
                    .source = "forge",
                    .delivery_id = name,
                    .event = line.setting("event").value_or("pull_request"),
                    .repository = line.has("branch") ? "" : "acme/app",
                    .number = 7,
                    .head = line.setting("head").value_or(name),
                    .before = line.setting("before").value_or(""),
                    .reopens = line.verb == "reopen",
                    .push = line.verb == "push",
                    .on_branch = line.has("branch"),
                    .several_refs = line.has("tagged"),
                    .draft = line.has("draft"),
                    .closed = line.has("closed"),
                    .time_lags = line.has("lagging"),
                    .stage = enum_named<run_stage>(line.setting("stage").value_or("queued")).value(),
                    .work = line.setting("work").value_or(""),
                    .base = line.setting("base").value_or("main"),
                    .hook_id = "1",
                    .command = line.has("command"),
                    .base_before = line.setting("old_base").value_or("")},
          .body = pack_body("{}"),
          .delay = span_from(line, "delay").value_or(duration{})};
  sent.facts.tells_state =
      sent.facts.ordered() && !line.setting("event") && !line.has("branch") && !line.has("command");
  sent.facts.marks_ready = line.has("undrafted");
  sent.facts.once = line.has("once");
  give_people(sent.facts, line);
  const std::int64_t epoch = line.has("ahead") ? 4'000'000'000 : 0;
  if (const auto time = line.setting("t")) sent.facts.version = timestamp{epoch + std::stoll(*time)};
  if (const auto number = line.setting("v")) sent.facts.version = std::int64_t{std::stoll(*number)};
  return admit(name, sent);
}

/// A person redelivers; a sender resends by itself.
std::string story::resend(const story_line& line) {
  rules::enqueue again = sent_.at(line.words.at(0));
  again.reopens_completed = line.verb == "redeliver";
  again.facts.hook_id = line.setting("hook").value_or("1");
  return admit(line.words.at(0), again);
}

std::string story::publish(const story_line& line) {
  const producer run = run_from(line);
  return admit(line.words.at(0),
               rules::publish{.facts = {.delivery_id = line.setting("delivery").value_or("")},
                              .body = pack_body(fmt::format("{}.{}", run.run_id, run.run_attempt)),
                              .tuple = tuple_from(line.words.at(1)),
                              .made_by = run});
}

std::string story::import(const story_line& line) {
  const std::string& name = line.words.at(0);
  const producer run = run_from(line);
  rules::imported_row row{.legacy_key = rules::spell({"acme/app", 7, run}),
                          .body = pack_body(fmt::format("{}.{}", run.run_id, run.run_attempt)),
                          .made_by = run,
                          .state = enum_named<item_state>(line.setting("state").value_or("pending")).value(),
                          .attempts = std::stoi(line.setting("attempts").value_or("0")),
                          .received_at = now_ - span_from(line, "age").value_or(duration{}),
                          .lease = tokens_[name] = {name}};
  if (line.words.size() > 1) row.tuple = tuple_from(line.words[1]);
  if (submit(rules::import_rows{{row}})->changed == 0) return "skipped";
  names_[store::view{*store_}.list({}).items.front()->id] = name;
  return "imported";
}

std::string story::claim(const story_line& line) {
  const lease_token token{std::to_string(ledger().serials().draw())};
  rules::claim asked{{.token = token}, forge_from(line), "", line.has("careful")};
  rules::answer said = submit(asked).value();
  for (; said.open; said = submit(asked).value())
    asked.findings.push_back(find_out(load(), *said.open, line));
  const item_ptr handed = said.item;
  if (!handed) return "nothing";
  tokens_[names_.at(handed->id)] = token;
  if (handed->issued && !std::ranges::count(revisions_, handed->issued->lease_revision))
    revisions_.push_back(handed->issued->lease_revision);
  REQUIRE(std::ranges::is_sorted(revisions_));
  return names_.at(handed->id);
}

std::string story::drain(const story_line& line) {
  std::vector<std::string> runs;
  for (std::string name; (name = claim(line)) != "nothing"; runs.push_back(name))
    end_lease(story_line{"finish " + name + " completed"});
  return runs.empty() ? "nothing" : fmt::format("{}", fmt::join(runs, " "));
}

std::string story::end_lease(const story_line& line) {
  const item_ptr x = named(line.words.at(0));
  const lease_token token = tokens_.at(line.words.at(0));
  const auto budget = rules::next_attempt_in(policy_, x->attempts, 0);
  if (line.verb == "expire") return state_or_code(submit(rules::expire{token, x->id, budget.has_value()}));
  rules::report said{
      token,  x->id,           enum_named<outcome>(line.words.at(1)).value(), "", span_from(line, "in"),
      budget, forge_from(line)};
  said.found = line.has("faulty") ? verdict::failed : verdict::passed;
  if (line.has("paths")) said.skipped_for = skip_reason::paths;
  return state_or_code(submit(said));
}

std::string story::operate(const story_line& line) {
  const item_id id = named(line.words.at(0))->id;
  if (line.verb == "retry")
    return state_or_code(submit(rules::retry{.id = id, .force = line.has("force"), .now = line.has("now")}));
  return state_or_code(line.verb == "park" ? submit(rules::park{id}) : submit(rules::cancel{id}));
}

std::string story::set_fence(const story_line& line) {
  REQUIRE(submit(rules::set_fence{tuple_from(line.words.at(0))}));
  return {};
}

std::string story::reconcile(const story_line& line) {
  const std::size_t limit = std::stoul(line.setting("max").value_or("100"));
  const rules::redundant_items found = rules::find_redundant(load(), limit);
  REQUIRE(submit(rules::reconcile{limit})->changed == found.eligible.size());
  return fmt::format("{} protected", found.protected_by_lease);
}

std::string story::clean_up(const story_line& line) {
  now_ += duration{1};
  rules::remove_items all{.ended_before = now_};
  for (const auto& [id, name] : names_) all.ids.push_back(id);
  REQUIRE(submit(line.verb == "forget" ? rules::command{rules::forget{now_}} : all));
  return {};
}

std::string story::show_item(const story_line& line) {
  const item_ptr x = named(line.words.at(0));
  if (!x) return "removed";
  if (line.verb == "attempts") return std::to_string(x->attempts);
  if (line.verb == "code")
    return x->head() + (x->learnt.value().fork_of ? " of " + x->learnt->fork_of->name : "");
  if (line.verb == "told")
    return fmt::format("after {}{}", x->last_completed_head.empty() ? "nothing" : x->last_completed_head,
                       x->overtaken ? ", overtaken" : "");
  if (line.verb == "artifact")
    return x->payload.body ? store::view{*store_}.find_body(*x->payload.body)->bytes : "none";
  if (line.verb == "tuple")
    return fmt::format("{}.{}",
                       std::ranges::find(revisions_, x->issued->lease_revision) - revisions_.begin() + 1,
                       x->issued->claim_generation);
  if (x->untrusted) return fmt::format("{} ({})", name_of(x->state), name_of(*x->untrusted));
  if (!x->superseded_by) return std::string{name_of(x->state)};
  return fmt::format("superseded by {} ({})", names_.at(*x->superseded_by), name_of(*x->reason));
}

std::string story::show_lineage(const story_line& line) {
  const rules::lineage state = load();
  if (line.verb == "held") return names_of(state.in_order().lowest({}, state.size()));
  if (line.verb == "open") return rules::is_open(state) ? "yes" : "no";
  if (line.verb == "due") {
    const auto& next = state.record().next;
    if (!next) return "never";
    const auto span = std::chrono::floor<duration>(next->due - now_);
    return span > duration{} ? "in " + format_duration(span) : format_duration(-span) + " ago";
  }
  if (line.verb == "stale") {
    std::vector<item_ptr> stale = state.leased();
    std::erase_if(stale, [&](const item_ptr& x) { return !rules::staleness_of(state, x); });
    return names_of(stale);
  }
  const auto found = rules::coverage_of(state, line.words.at(0),
                                        store::view{*store_}.with_head(policy_.name, key_, line.words.at(0)));
  if (!found.covered) return "uncovered";
  return found.current ? "current" : "covered";
}

std::string story::show_status(const story_line& line) {
  const std::string& head = line.words.at(0);
  std::vector<rules::testimony> all;
  for (const item_ptr& x : store::view{*store_}.of_commit(policy_.name, head))
    if (auto said = rules::testimony_of(*x)) all.push_back(std::move(*said));
  return all.empty() ? "nothing"
                     : rules::describe(rules::deciding(all).says, head, policy_.replies_to.has_value());
}

std::string story::show_totals(const story_line&) {
  const lane_record lane = store::view{*store_}.lanes().at(policy_.name);
  std::vector<std::string> counts;
  for (const auto& [which, name] : enumerators<total>)
    if (lane.totals[which] > 0) counts.push_back(fmt::format("{} {}", lane.totals[which], name));
  return fmt::format("{}", fmt::join(counts, ", "));
}

}  // namespace headway::test
