#include "actors/rules/turns/turn_queue.hpp"

#include <map>
#include <random>

#include <catch2/catch.hpp>

namespace headway::test {
namespace {

using namespace std::chrono_literals;

/// Looks at every lineage for each turn, and counts a rate in tokens.
struct plain_queue {
  struct lineage {
    std::string group;
    std::optional<time_point> due;
    time_point place;
    std::optional<std::string> running_in;
  };

  struct account {
    limits set;
    duration owed{};  ///< Of its rate.
    time_point held_until;
    std::optional<std::int64_t> turn;  ///< While it has something ready.
  };

  bool is_ready(const lineage& x) const { return x.due && x.due <= now && !x.running_in; }

  std::int64_t running(const std::optional<std::string>& group) const {
    return std::ranges::count_if(lineages, [&](const auto& x) {
      return x.second.running_in && (!group || x.second.running_in == group);
    });
  }

  static duration price(const account& of) {
    return of.set.rate ? of.set.rate->per / of.set.rate->count : duration{};
  }

  bool allows(const std::optional<std::string>& group) {
    const account& it = accounts[group];
    return it.set.paused != true && it.held_until <= now &&
           running(group) < it.set.max_running.value_or(max_limit) &&
           it.owed + price(it) <= price(it) * it.set.burst.value_or(1);
  }

  std::int64_t stride(const std::string& group) { return (1 << 20) / accounts[group].set.weight.value_or(1); }

  /// A group that comes to have something ready is behind those that had.
  void note_who_is_ready() {
    for (auto& [name, it] : accounts)
      if (!name || std::ranges::none_of(
                       lineages, [&](const auto& x) { return x.second.group == name && is_ready(x.second); }))
        it.turn.reset();
      else if (!it.turn)
        it.turn = turns + stride(*name);
  }

  std::optional<std::string> take() {
    std::optional<std::tuple<double, std::int64_t, time_point, std::string>> best;
    for (const auto& [key, x] : lineages)
      if (is_ready(x) && allows(x.group) && allows(std::nullopt)) {
        const account& it = accounts[x.group];
        const std::tuple rank{static_cast<double>(running(x.group)) / it.set.weight.value_or(1), *it.turn,
                              x.place, key};
        if (!best || rank < *best) best = rank;
      }
    if (!best) return std::nullopt;
    lineage& x = lineages[std::get<std::string>(*best)];
    x.running_in = x.group;
    x.due.reset();
    turns = std::max(turns, *accounts[x.group].turn);
    accounts[x.group].turn = turns + stride(x.group);
    for (account* it : {&accounts[x.group], &accounts[std::nullopt]}) it->owed += price(*it);
    return std::get<std::string>(*best);
  }

  void pass(duration span) {
    now += span;
    for (auto& [name, it] : accounts) it.owed = std::max(duration{}, it.owed - span);
  }

  std::map<std::string, lineage> lineages;
  std::map<std::optional<std::string>, account> accounts;
  time_point now{1000h};
  std::int64_t turns = 0;
};

limits any_limits(std::mt19937& random) {
  const auto maybe = [&](int most) {
    return random() % 3 == 0 ? std::optional{1 + static_cast<int>(random() % most)} : std::nullopt;
  };
  return {maybe(4), maybe(3), maybe(2).transform([](int count) { return item_rate{count, 2s}; }), maybe(3)};
}

rules::lineage_load load_like(const plain_queue::lineage& x, time_point now) {
  rules::lineage_load load{.group = x.group,
                           .waiting = x.due ? 3 : 0,
                           .leases = x.running_in ? 1 : 0,
                           .leased_in = x.running_in.value_or("")};
  if (x.due)
    load.next = {.due = *x.due,
                 .ready_at = *x.due,
                 .as_of = now,
                 .priority = std::chrono::floor<duration>(*x.due - x.place)};
  return load;
}

const std::vector<std::string> group_names{"", "a", "b", "c"};

void step_both(plain_queue& plain, rules::turn_queue& real, std::mt19937& random) {
  const std::string key(1, static_cast<char>('k' + random() % 12));
  const std::string& group = group_names[random() % group_names.size()];
  if (const unsigned lot = random() % 20; lot < 9) {
    // Something arrives, or a lease ends.
    plain_queue::lineage& x = plain.lineages[key];
    if (random() % 2 == 0) x.running_in.reset();
    if (!x.due && !x.running_in && random() % 4 != 0) {
      x.group = group;
      x.due = plain.now + (random() % 4 == 0 ? 500ms : 0ms);
      x.place = *x.due - duration{random() % 3 * 300};
    }
    real.update({key}, load_like(x, plain.now), plain.now);
  } else if (lot < 16) {
    const auto taken = real.take(plain.now);
    REQUIRE(taken.transform([](const auto& turn) { return turn.key.value; }) == plain.take());
    if (taken) real.hand_out(taken->key, plain.now);
  } else if (lot < 19) {
    const auto wake = real.has_due(plain.now) ? plain.now : real.next_change(plain.now);
    plain.pass(duration{random() % 5 * 100});
    REQUIRE((!real.has_due(plain.now) || (wake && wake <= plain.now)));
  } else {
    const auto whose = random() % 4 == 0 ? std::nullopt : std::optional{group};
    plain.accounts[whose].held_until = plain.now + 700ms;
    real.hold(whose, plain.now + 700ms, plain.now);
  }
  plain.note_who_is_ready();
}

per<limit_kind, std::int64_t> limited_by_looking(const rules::turn_queue& real, time_point now) {
  per<limit_kind, std::int64_t> limited;
  for (const auto& [name, group] : real.groups())
    if (const auto blocked = group.limit.blocks(now); blocked && !name.empty())
      limited[blocked->kind] += group.waiting;
  return limited;
}

TEST_CASE("the queue of turns agrees with looking at every lineage") {
  for (unsigned seed = 0; seed < 150; ++seed) {
    INFO("seed " << seed);
    std::mt19937 random{seed};
    plain_queue plain;
    lane_policy policy{.own_limits = seed % 2 == 0 ? any_limits(random) : limits{}};
    plain.accounts[std::nullopt].set = policy.own_limits;
    for (const std::string& name : group_names)
      plain.accounts[name].set = policy.group_limits[name] = any_limits(random);
    rules::turn_queue real{policy};

    for (int step = 0; step < 200; ++step) {
      step_both(plain, real, random);
      std::ignore = real.has_due(plain.now);
      REQUIRE(real.limited_in_named_groups() == limited_by_looking(real, plain.now));
    }

    for (const auto& [key, x] : plain.lineages) real.update({key}, {}, plain.now);
    CHECK_FALSE(real.has_due(plain.now + 1h));
    CHECK(real.groups().empty());
  }
}

TEST_CASE("groups that keep coming new do not starve one that has waited") {
  const lane_policy policy;
  rules::turn_queue turns{policy};
  const auto add = [&](const std::string& key, const std::string& group, int second) {
    const time_point at{std::chrono::seconds{second}};
    turns.update({key}, {next_visit{at, at, second, at}, group}, at);
  };
  for (int n = 0; n < 10; ++n) add("old" + std::to_string(n), "old", 1);
  int old_turns = 0;
  for (int n = 2; n < 22; ++n) {
    if (turns.groups().size() == 1) add(std::to_string(n), std::to_string(n), n);
    const time_point now{std::chrono::seconds{n}};
    const auto turn = turns.take(now).value();
    turns.hand_out(turn.key, now);
    turns.update(turn.key, {}, now);
    old_turns += turn.group == "old" ? 1 : 0;
  }
  CHECK(old_turns == 10);
}

TEST_CASE("a lineage that is put back after the clock was set back is due at once") {
  const lane_policy policy;
  rules::turn_queue turns{policy};
  const time_point before{10h};
  const time_point after = before - 3h;
  turns.update({"key"}, {next_visit{before, before, 1, before}}, before);
  REQUIRE(turns.take(after));
  turns.put_back({"key"}, after);
  CHECK(turns.has_due(after));
}

TEST_CASE("a rate that a start has restored follows a clock that is then set back") {
  const limits one_a_second{.rate = item_rate{1, 1s}};
  const lane_policy policy{.own_limits = one_a_second, .group_limits = {{"*", one_a_second}}};
  rules::turn_queue turns{policy};
  const time_point before{10h};
  const time_point after = before - 3h;
  turns.restore({GENERATE(std::optional<std::string>{}, std::optional<std::string>{""}),
                 {.rate_used_until = before + 1s}},
                before);
  turns.update({"key"}, {next_visit{after, after, 1, after}}, after);
  CHECK(turns.has_due(after + 1s));
}

TEST_CASE("a rate is a count and a duration") {
  CHECK(parse_rate("100/1m") == item_rate{100, 1min});
  CHECK(parse_rate("5/s") == item_rate{5, 1s});
  CHECK(format_rate({3, 90min}) == "3/90m");
  for (const char* wrong : {"", "100", "0/1m", "1/0s", "-1/1m", "1.5/1m", "1/", "1/400d", "1/1m/1"})
    CHECK_FALSE(parse_rate(wrong));
}

}  // namespace

}  // namespace headway::test
