// The rules search trees so that long lineages stay cheap. Here they are held to the plain wording.
#include <algorithm>
#include <random>

#include <catch2/catch.hpp>

#include "actors/rules/backoff.hpp"
#include "actors/rules/coalescing/covering.hpp"
#include "actors/rules/schedule.hpp"
#include "tests/actors/plain/plain_rules.hpp"

namespace headway::test {
namespace {

struct random_lineage {
  explicit random_lineage(unsigned seed) : random{seed} {
    if (below(6) == 0) policy.order = lane_order::arrival;
    const bool branch = below(3) == 0;
    for (serial n = 1, count = 1 + static_cast<serial>(below(14)); n <= count; ++n) {
      items.push_back(std::make_shared<const item>(any_item(n, branch)));
      plain.items.push_back(items.back().get());
    }
    if (below(4) == 0) plain.settled = {{1 + std::ssize(items) / 2}, std::ssize(items) + 1};
  }

  unsigned below(unsigned bound) { return random() % bound; }
  std::string head() { return {static_cast<char>('A' + below(5))}; }

  item any_item(serial n, bool branch) {
    constexpr std::array roles{item_role::replaceable, item_role::replaceable, item_role::replaceable,
                               item_role::closing,     item_role::plain,       item_role::barrier};
    constexpr std::array states{item_state::pending,   item_state::pending, item_state::retryable,
                                item_state::parked,    item_state::failed,  item_state::completed,
                                item_state::superseded};
    item x{.id = {n}, .state = states.at(below(states.size())), .arrival = n};
    x.facts = {.role = roles.at(below(roles.size())),
               .event = below(8) == 0 ? "push" : "pull_request",
               .head = head(),
               .before = below(branch ? 8 : 2) == 0 ? "" : head(),
               .reopens = below(6) == 0,
               .push = below(2) == 0,
               .on_branch = branch,
               .several_refs = below(20) == 0,
               .closed = below(10) == 0,
               .stage = static_cast<run_stage>(below(5) == 0 ? below(4) : 0),
               .base = below(4) == 0 ? head() : "A",
               .base_before = below(8) == 0 ? head() : ""};
    x.facts.command = x.facts.ordered() && below(8) == 0;
    x.facts.tells_state = !branch && x.facts.ordered() && !x.facts.command && below(4) > 0;
    x.facts.time_lags = x.facts.role == item_role::replaceable && below(6) == 0;
    const auto value = static_cast<std::int64_t>(below(3));
    if (branch ? x.facts.role == item_role::barrier : below(10) > 0)
      x.facts.version = below(8) == 0 ? item_version{value} : timestamp{value};
    x.ahead = x.facts.version && std::holds_alternative<timestamp>(*x.facts.version) && below(12) == 0;
    x.forced = below(12) == 0;
    x.ever_completed = x.state == item_state::completed || below(12) == 0;
    return x;
  }

  rules::lineage real() const { return {policy, {}, {lineage_record{.settled = plain.settled}, items}}; }

  std::mt19937 random;
  lane_policy policy;
  std::vector<item_ptr> items;
  plain_rules plain{policy};
};

constexpr unsigned naive_seeds = 3000;

}  // namespace

TEST_CASE("the search for a cover agrees with trying every pair") {
  for (unsigned seed = 0; seed < naive_seeds; ++seed) {
    INFO("seed " << seed);
    const random_lineage naive{seed};
    const rules::lineage state = naive.real();
    for (const item_ptr& x : naive.items) {
      const auto found = rules::cover_of(state, x);
      REQUIRE(found.has_value() == naive.plain.covered(*x));
      if (found) REQUIRE(naive.plain.is_newest_cover(*naive.items.at(found->successor->value - 1), *x));
    }
  }
}

TEST_CASE("the next item is the first to have arrived, unless another must go before it") {
  for (unsigned seed = 0; seed < naive_seeds; ++seed) {
    INFO("seed " << seed);
    const random_lineage naive{seed};
    const item_ptr next = rules::next_in_turn(naive.real());
    REQUIRE((next != nullptr) == std::ranges::any_of(naive.items, &item::waiting));
    if (next) REQUIRE(naive.plain.may_go_next(*next));
  }
}

TEST_CASE("the retry delay doubles up to its cap, and luck adds a fifth at most") {
  using std::chrono::seconds;
  const lane_policy policy{.max_attempts = 100};
  CHECK(rules::next_attempt_in(policy, 1, 0) == seconds{10});
  CHECK(rules::next_attempt_in(policy, 3, 0) == seconds{40});
  CHECK(rules::next_attempt_in(policy, 99, 0) == seconds{300});
  CHECK(rules::next_attempt_in(policy, 99, 1) == seconds{360});
  CHECK(rules::next_attempt_in(policy, 100, 0) == std::nullopt);
}

}  // namespace headway::test
