// Holds the rules to what really happened at the forge.
#include <deque>
#include <map>
#include <ranges>
#include <set>

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include "actors/rules/coalescing/live_head.hpp"
#include "actors/rules/decide.hpp"
#include "actors/rules/schedule.hpp"
#include "http/engine/repository_names.hpp"
#include "store/format/body.hpp"
#include "store/format/rows.hpp"
#include "tests/actors/simulation/memory_store.hpp"
#include "tests/actors/simulation/world/history.hpp"

namespace headway::sim {
namespace {

/// Whether a run only does again what the one before it did.
bool is_needless(const item& run, const item& before) {
  // A close that was reopened to follow a late opening may find that a later arrival has closed first.
  if (before.facts.role == item_role::closing)
    return run.facts.role == item_role::closing && run.ever_completed &&
           std::ranges::count(run.history, cause::reopened_as_newest, &transition::why) == 0;
  return run.facts.push && !run.facts.several_refs && run.facts.work == before.facts.work &&
         run.facts.head == before.facts.head && run.facts.base == before.facts.base;
}

/// Nothing fails here, so the true history alone says what has to come out.
class faultless_lane {
public:
  void deliver(const item_facts& facts) { decide(rules::enqueue{.facts = facts, .body = body_}); }

  /// Takes an item or ends its run. False if there is nothing to do.
  bool work(bool heeds_staleness, outcome ending = outcome::completed) {
    const std::vector<item_ptr> leased = state_.leased();
    if (leased.empty()) {
      const item_ptr handed = decide(rules::claim{.checked = forge_says}).item;
      if (handed) handed_out.push_back(handed);
      return handed != nullptr;
    }
    const auto stale = rules::staleness_of(state_, leased[0]);
    if (stale) REQUIRE_FALSE(is_needless(*stale->cover, *leased[0]));
    const bool stops = heeds_staleness && stale;
    decide(rules::report{.id = leased[0]->id, .reported = stops ? outcome::superseded : ending});
    if (leased[0]->facts.ordered()) runs.push_back(stops ? nullptr : leased[0]);
    return true;
  }

  void force(const item_ptr& x) { decide(rules::retry{.id = x->id, .force = true}, {.items = {x}}); }

  /// As the head reconciler does, it delivers only what the lane lacks.
  void poll(const history& truth) {
    const std::optional<item_facts> found = truth.polled();
    if (!found) return;
    std::vector<item_ptr> with_head;
    for (const item_ptr& x : std::views::values(items))
      if (x->facts.head == found->head) with_head.push_back(x);
    if (found->push ? !rules::coverage_of(state_, found->head, with_head).current : rules::is_open(state_))
      deliver(*found);
  }

  std::size_t held() const { return state_.size(); }

  std::optional<rules::head_check> forge_says;
  std::vector<item_ptr> handed_out;
  std::vector<item_ptr> runs;  ///< Of pushes and closes; null for one that was stopped.
  std::map<item_id, item_ptr> items;

private:
  rules::answer decide(const rules::command& asked, rules::recalled stored = {}) {
    rules::decision made =
        rules::decide(state_, asked, {.fresh = ++serials_, .stored = std::move(stored)}).value();
    for (const store::item_change& each : made.change.value_or(store::lineage_change{}).items)
      items[each.after->id] = each.after;
    state_ = std::move(made.next);
    return made.reply;
  }

  lane_policy policy_;
  rules::lineage state_{policy_, {}};
  packed_body body_ = pack_body("{}");
  serial serials_ = 0;
};

std::string describe_facts(const item_facts& x) {
  return fmt::format("{} {} {}>{} t={}{}", name_of(x.role), x.work, x.before, x.head,
                     x.version ? std::get<timestamp>(*x.version).seconds : -1, x.closed ? " closed" : "");
}

std::string describe_items(const faultless_lane& lane) {
  std::string text;
  for (const auto& [id, x] : lane.items) {
    text += fmt::format("{}: {} {}", id.value, describe_facts(x->facts), x->facts.base);
    for (const transition& each : x->history) text += fmt::format(", {}", name_of(each.why));
    text += '\n';
  }
  return text;
}

std::vector<item_facts> events_of(history& truth, dice& roll, bool shuffled) {
  std::vector<item_facts> events;
  for (int count = roll.between(2, 7), now = 1; count > 0; --count, now += roll.between(0, 1)) {
    if (roll.one_in(6)) events.push_back(truth.command(now));
    std::ranges::copy(truth.change(now), std::back_inserter(events));
  }
  if (!shuffled) return events;
  // A replay comes under a new id. That of a branch's making cannot be told from making it again.
  if (const item_facts again = roll.member_of(events); roll.one_in(3) && !(again.on_branch && again.reopens))
    events.push_back(again);
  for (std::size_t n = 0; n < events.size(); ++n)
    if (roll.one_in(2)) std::swap(events[n], events[roll.below(events.size())]);
  return events;
}

TEST_CASE("the true state is handed out last and once, wherever the payloads allow") {
  int ordered = 0;
  for (unsigned seed = 0; seed < 4000; ++seed) {
    INFO("seed " << seed);
    dice roll{seed};
    history truth{roll, any_habits(roll)};
    const bool shuffled = !roll.one_in(3);
    const std::vector<item_facts> events = events_of(truth, roll, shuffled);
    INFO(fmt::format("{}", fmt::join(events | std::views::transform(describe_facts), "\n")));
    const int most_steps = roll.one_of({0, 1, 3, 20});
    faultless_lane lane;
    for (const item_facts& each : events) {
      lane.deliver(each);
      for (int steps = roll.between(0, most_steps); steps > 0; --steps) lane.work(roll.one_in(2));
    }
    while (lane.work(roll.one_in(2))) REQUIRE(lane.handed_out.size() <= 2 * events.size());

    for (std::size_t n = 1; n < lane.runs.size(); ++n)
      if (lane.runs[n - 1] && lane.runs[n]) REQUIRE_FALSE(is_needless(*lane.runs[n], *lane.runs[n - 1]));
    if (!truth.can_be_ordered(shuffled)) continue;
    ++ordered;
    REQUIRE(lane.runs.back());
    const item_facts& last = lane.runs.back()->facts;
    REQUIRE((last.role == item_role::closing ? "" : last.head) == truth.true_head());
    REQUIRE(last.base == truth.true_base());
  }
  CHECK(ordered > 2000);
}

TEST_CASE("an API that lags behind the webhooks never rolls a pull request back") {
  for (unsigned seed = 0; seed < 1000; ++seed) {
    INFO("seed " << seed);
    dice roll{seed};
    history truth{roll, {.goes_back = true, .own_work = roll.one_in(2)}};
    std::vector<item_facts> events = events_of(truth, roll, true);
    // An answer can be told to lag only once the webhook that is ahead of it has come.
    std::swap(events.front(), *std::ranges::max_element(events, {}, &item_facts::number));
    const live_pull stale = truth.live(roll.between(0, 3));
    faultless_lane lane;
    lane.forge_says = {.live_head = stale.head, .updated = stale.updated};
    for (const item_facts& each : events) {
      lane.deliver(each);
      for (int steps = roll.between(0, 3); steps > 0; --steps) lane.work(false);
    }
    while (lane.work(false)) continue;
    const item_facts& last = lane.runs.back()->facts;
    REQUIRE((last.role == item_role::closing ? "" : last.head) == truth.true_head());
  }
}

TEST_CASE("polling beside late webhooks runs no change twice, and the true state last") {
  for (unsigned seed = 0; seed < 1000; ++seed) {
    INFO("seed " << seed);
    dice roll{seed};
    history truth{roll, {.goes_back = roll.one_in(2)}};
    faultless_lane lane;
    std::deque<item_facts> under_way;
    for (int now = 1; now <= 10 || !under_way.empty(); ++now) {
      if (now <= 10) std::ranges::copy(truth.change(now), std::back_inserter(under_way));
      if (!roll.one_in(4)) lane.poll(truth);
      for (int count = roll.one_of({0, 0, 1, 2}); count > 0 && !under_way.empty();
           --count, under_way.pop_front())
        lane.deliver(under_way.front());
      for (int steps = roll.between(0, 4); steps > 0; --steps) lane.work(false);
    }
    while (lane.work(false)) continue;

    INFO(describe_items(lane));
    std::set<std::int64_t> closes;
    std::set<std::int64_t> since_close;  // What a close has torn down may be built again.
    for (const item_ptr& x : lane.runs) {
      const bool is_close = x->facts.role == item_role::closing;
      REQUIRE((is_close ? closes : since_close).insert(*x->facts.number).second);
      if (is_close) since_close.clear();
    }
    const item_facts& last = lane.runs.back()->facts;
    REQUIRE((last.role == item_role::closing ? "" : last.head) == truth.true_head());
  }
}

TEST_CASE("whatever times Gitea gives its pushes, the head that it names runs last") {
  for (unsigned seed = 0; seed < 1000; ++seed) {
    INFO("seed " << seed);
    dice roll{seed};
    history truth{roll, {.like_gitea = true}};
    faultless_lane lane;
    for (int now = 1; now <= 8; ++now) {
      for (item_facts each : truth.change(now)) {
        each.number = 7;
        lane.deliver(each);
      }
      lane.forge_says = {.live_head = truth.live(0).head, .updated = truth.live(0).updated};
      for (int steps = roll.between(0, 3); steps > 0; --steps) lane.work(false);
    }
    while (lane.work(false)) continue;
    const item_facts& last = lane.runs.back()->facts;
    REQUIRE((last.role == item_role::closing ? "" : last.head) == truth.true_head());
  }
}

TEST_CASE("of pushes that nothing else orders, the one that the forge names runs last") {
  for (unsigned seed = 0; seed < 200; ++seed) {
    INFO("seed " << seed);
    dice roll{seed};
    const int pushes = roll.between(2, 4);
    faultless_lane lane;
    lane.forge_says = {.live_head = std::to_string(roll.between(1, pushes))};
    for (int n = 1; n <= pushes; ++n) {
      lane.deliver({.role = item_role::replaceable,
                    .number = 7,
                    .version = timestamp{1},
                    .head = std::to_string(n),
                    .push = true});
      for (int steps = roll.between(0, 2); steps > 0; --steps) lane.work(false);
    }
    while (lane.work(false)) continue;
    REQUIRE(lane.runs.back()->facts.head == lane.forge_says->live_head);
  }
}

TEST_CASE("a push that an operator forces runs, and is not undone") {
  for (unsigned seed = 0; seed < 500; ++seed) {
    INFO("seed " << seed);
    dice roll{seed};
    history truth{roll, any_habits(roll)};
    faultless_lane lane;
    for (const item_facts& each : events_of(truth, roll, roll.one_in(2))) {
      lane.deliver(each);
      while (lane.work(false)) continue;
    }
    const item_ptr chosen =
        std::next(lane.items.begin(), roll.between(0, static_cast<int>(lane.items.size()) - 1))->second;
    if (chosen->facts.role != item_role::replaceable) continue;
    lane.handed_out.clear();
    lane.force(chosen);
    while (lane.work(true)) continue;
    REQUIRE(lane.handed_out.size() == 1);
    REQUIRE(lane.handed_out.front()->id == chosen->id);
  }
}

TEST_CASE("a command that waits with the pushes around it runs after the head that its author saw") {
  for (unsigned seed = 0; seed < 500; ++seed) {
    INFO("seed " << seed);
    dice roll{seed};
    history truth{roll, {}};
    std::vector<item_facts> events;
    std::string seen;
    for (int step = 0; step < 6; ++step) {
      std::ranges::copy(truth.change(std::int64_t{2} * step), std::back_inserter(events));
      if (step == 2) seen = truth.true_head();
    }
    events.push_back({.role = item_role::barrier, .event = "comment", .version = timestamp{5}});
    faultless_lane lane;
    for (; !events.empty(); events.pop_back()) {
      std::swap(roll.member_of(events), events.back());
      lane.deliver(events.back());
    }
    while (lane.work(false)) continue;
    const auto command = std::ranges::find(lane.handed_out, item_role::barrier,
                                           [](const item_ptr& x) { return x->facts.role; });
    REQUIRE((*command)->last_completed_head == seen);
    REQUIRE_FALSE((*command)->overtaken);
  }
}

TEST_CASE("the mark stays within its bound, and still judges what comes late") {
  const outcome ending = GENERATE(outcome::completed, outcome::failed);
  const auto [role, timed, step] = GENERATE(table<item_role, bool, int>({{item_role::replaceable, true, 0},
                                                                         {item_role::replaceable, true, 1},
                                                                         {item_role::replaceable, false, 0},
                                                                         {item_role::plain, true, 1}}));
  faultless_lane lane;
  lane.deliver({.role = item_role::replaceable, .version = timestamp{3}});
  while (lane.work(false)) continue;
  for (int n = 0; n < 300; ++n) {
    lane.deliver({.role = role,
                  .version = timed ? std::optional<item_version>{timestamp{5 + n * step}} : std::nullopt,
                  .head = std::to_string(n + 1),
                  .before = std::to_string(timed ? -1 : n),
                  .on_branch = !timed});
    while (lane.work(false, ending)) continue;
  }
  CHECK(lane.handed_out.size() == 301);
  CHECK(lane.held() <= 256);
  lane.deliver({.role = item_role::replaceable, .version = timestamp{2}});
  CHECK_FALSE(lane.work(false));
}

TEST_CASE("each repository keeps keys of its own through renames, reused names and restarts") {
  for (unsigned seed = 0; seed < 200; ++seed) {
    INFO("seed " << seed);
    dice roll{seed};
    memory_store disk;
    std::optional<http::repository_names> names{store::view{disk}};
    std::map<std::string, std::string> owners;  // Of each name in keys.
    std::map<std::string, std::string> in_keys;
    for (int step = 0; step < 20; ++step) {
      if (roll.one_in(4)) names.emplace(store::view{disk});
      const std::string id = std::to_string(roll.below(3));
      const http::repository_names::sighting seen{"forge", id, fmt::format("acme/{}", roll.below(4))};
      const auto entry = names->enter(seen);
      if (entry.unsaved && roll.one_in(4)) continue;  // The store refused, so the webhook is not taken.
      if (entry.unsaved) {
        std::vector<store::row> rows;
        store::append_rows(rows, *entry.unsaved);
        REQUIRE(disk.write(rows));
        names->saved(seen);
      }
      REQUIRE(in_keys.try_emplace(id, entry.in_keys).first->second == entry.in_keys);
      REQUIRE(owners.try_emplace(entry.in_keys, id).first->second == id);
      REQUIRE(std::ranges::count(names->spellings_of("forge:" + seen.name + "#7"),
                                 lineage_key{"forge:" + entry.in_keys + "#7"}) > 0);
    }
  }
}

}  // namespace

}  // namespace headway::sim
