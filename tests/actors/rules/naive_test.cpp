// The rules search trees so that long lineages stay cheap. Here they are held to the plain wording.
#include <algorithm>
#include <random>

#include <catch2/catch.hpp>

#include "actors/rules/backoff.hpp"
#include "actors/rules/coalescing/covering.hpp"
#include "actors/rules/schedule.hpp"

namespace headway::test {
namespace {

struct naive_lineage {
  lane_policy policy;
  std::vector<item_ptr> items;  ///< In the order of arrival.

  static bool can_cover(const item& x) {
    return x.facts.role == item_role::replaceable || x.facts.role == item_role::closing;
  }

  bool leads_to(const item& of, const std::string& from, const std::string& to, int steps = 4) const {
    return steps > 0 && std::ranges::any_of(items, [&](const item_ptr& link) {
             return link->facts.version == of.facts.version && link->ahead == of.ahead &&
                    link->facts.event == of.facts.event && link->facts.before == from &&
                    (link->facts.head == to || leads_to(of, link->facts.head, to, steps - 1));
           });
  }

  bool newer(const item& y, const item& x) const {
    const item_facts& a = y.facts;
    const item_facts& b = x.facts;
    if (policy.order == lane_order::arrival || (!a.version && !b.version)) return y.arrival > x.arrival;
    if (!a.version || !b.version || a.version->index() != b.version->index() || y.ahead != x.ahead)
      return false;
    if (a.version != b.version) return a.version > b.version;
    if (a.role == item_role::closing || b.role == item_role::closing)
      return b.role == item_role::replaceable && !b.reopens;
    if (a.head == b.head) return y.arrival > x.arrival;
    return leads_to(x, b.head, a.head) && !leads_to(x, a.head, b.head);
  }

  bool barrier_between(const item& first, const item& second) const {
    return std::ranges::any_of(items, [&](const item_ptr& x) {
      return x->facts.role == item_role::barrier && x->waiting() && first.arrival < x->arrival &&
             x->arrival < second.arrival;
    });
  }

  bool covers(const item& y, const item& x) const {
    return x.facts.role == item_role::replaceable && !x.forced && can_cover(y) &&
           y.facts.event == x.facts.event && newer(y, x) && !barrier_between(x, y) &&
           (y.waiting() || y.ever_completed);
  }

  bool covered(const item& x) const {
    return std::ranges::any_of(items, [&](const item_ptr& y) { return covers(*y, x); });
  }

  /// Whether `x` has to let another waiting item go first, when `front` is the first to have arrived.
  bool yields(const item& x, const item& front) const {
    return can_cover(x) && std::ranges::any_of(items, [&](const item_ptr& other) {
             return other->waiting() && can_cover(*other) && other->facts.event == x.facts.event &&
                    newer(x, *other) && !barrier_between(front, *other);
           });
  }
};

naive_lineage random_lineage(unsigned seed) {
  std::mt19937 random{seed};
  const auto below = [&](unsigned bound) { return random() % bound; };
  const auto head = [&] { return std::string(1, static_cast<char>('A' + below(4))); };
  constexpr std::array roles{item_role::replaceable, item_role::replaceable, item_role::replaceable,
                             item_role::closing,     item_role::plain,       item_role::barrier};
  constexpr std::array states{item_state::pending,   item_state::pending,   item_state::retryable,
                              item_state::parked,    item_state::completed, item_state::failed,
                              item_state::superseded};
  naive_lineage out{{.order = below(5) == 0 ? lane_order::arrival : lane_order::source}};
  for (serial n = 1, count = 1 + static_cast<serial>(below(14)); n <= count; ++n) {
    item x{.id = {n}, .state = states.at(below(states.size())), .arrival = n};
    x.facts = {.role = roles.at(below(roles.size())),
               .event = below(8) == 0 ? "push" : "pull_request",
               .head = head(),
               .before = below(2) == 0 ? head() : "",
               .reopens = below(6) == 0};
    const auto value = static_cast<std::int64_t>(below(3));
    if (below(10) > 0) x.facts.version = below(8) == 0 ? item_version{value} : timestamp{value};
    x.ahead = x.facts.version && below(12) == 0;
    x.forced = below(12) == 0;
    x.ever_completed = x.state == item_state::completed || below(12) == 0;
    out.items.push_back(std::make_shared<const item>(std::move(x)));
  }
  return out;
}

constexpr unsigned naive_seeds = 3000;

}  // namespace

TEST_CASE("the search for a cover agrees with trying every pair") {
  for (unsigned seed = 0; seed < naive_seeds; ++seed) {
    INFO("seed " << seed);
    const naive_lineage naive = random_lineage(seed);
    const rules::lineage state{naive.policy, {}, {lineage_record{}, naive.items}};
    for (const item_ptr& x : naive.items) {
      const auto found = rules::cover_of(state, x);
      REQUIRE(found.has_value() == naive.covered(*x));
      if (!found) continue;
      const item& successor = *naive.items.at(found->successor->value - 1);
      REQUIRE(naive.covers(successor, *x));
      REQUIRE(std::ranges::none_of(naive.items, [&](const item_ptr& y) {
        return naive.covers(*y, *x) && naive.newer(*y, successor);
      }));
    }
  }
}

TEST_CASE("the next item is the first to have arrived, unless an older one must go before it") {
  for (unsigned seed = 0; seed < naive_seeds; ++seed) {
    INFO("seed " << seed);
    const naive_lineage naive = random_lineage(seed);
    const item_ptr next = rules::next_in_turn({naive.policy, {}, {lineage_record{}, naive.items}});
    const auto front = std::ranges::find_if(naive.items, &item::waiting);
    REQUIRE((next != nullptr) == (front != naive.items.end()));
    if (!next) continue;
    REQUIRE((next == *front) == !naive.yields(**front, **front));
    REQUIRE_FALSE(naive.yields(*next, **front));
    REQUIRE_FALSE(naive.barrier_between(**front, *next));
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
