#include "tests/actors/simulation/checker/coalescing.hpp"

#include <utility>

namespace headway::sim::coalescing {
namespace {

bool can_cover(const item& x) {
  return x.facts.role == item_role::replaceable || x.facts.role == item_role::closing;
}

bool arrived_ahead(const item& x) {
  const auto* time = std::get_if<timestamp>(&*x.facts.version);
  return time && to_time_point(*time) > x.received_at + std::chrono::hours{1};
}

/// How `y` stands to `x` before ties are broken.
std::partial_ordering compare(const lineage_model& lineage, const item& y, const item& x) {
  const auto& a = y.facts.version;
  const auto& b = x.facts.version;
  if (y.facts.event != x.facts.event) return std::partial_ordering::unordered;
  if (lineage.policy->order == lane_order::arrival || (!a && !b)) return y.arrival <=> x.arrival;
  if (!a || !b || a->index() != b->index() || arrived_ahead(y) != arrived_ahead(x))
    return std::partial_ordering::unordered;
  return *a <=> *b;
}

/// Whether it is live, or the mark has to keep it.
bool remembered(const lineage_model& lineage, const item& x) {
  return x.live() || !lineage.any([&](const item& y) {
    return can_cover(y) && y.ever_completed && std::is_gt(compare(lineage, y, x));
  });
}

/// Whether pushes of `from`'s version lead from its head to that of `to`.
bool leads(const lineage_model& lineage, const item& from, const item& to) {
  std::set<std::string> reached;
  for (std::size_t size = 1; std::exchange(size, reached.size()) != reached.size();)
    for (const item& link : lineage.items())
      if (!link.facts.before.empty() &&
          (link.facts.before == from.facts.head || reached.contains(link.facts.before)) &&
          std::is_eq(compare(lineage, link, from)) && remembered(lineage, link))
        reached.insert(link.facts.head);
  return reached.contains(to.facts.head);
}

bool newer(const lineage_model& lineage, const item& y, const item& x) {
  const std::partial_ordering order = compare(lineage, y, x);
  if (y.id == x.id || !std::is_eq(order)) return std::is_gt(order);
  if (x.facts.role == item_role::closing) return false;
  if (y.facts.role == item_role::closing) return !x.facts.reopens;
  if (y.facts.head == x.facts.head) return y.arrival > x.arrival;
  return leads(lineage, x, y) && !leads(lineage, y, x);
}

bool barrier_between(const lineage_model& lineage, const item& first, const item& second) {
  return lineage.any([&](const item& b) {
    return b.facts.role == item_role::barrier && b.waiting() && first.arrival < b.arrival &&
           b.arrival < second.arrival;
  });
}

bool covers(const lineage_model& lineage, const item& y, const item& x) {
  const bool runs = y.waiting() || y.lease || y.ever_completed;
  return x.facts.role == item_role::replaceable && !x.forced && can_cover(y) && runs &&
         newer(lineage, y, x) && !barrier_between(lineage, x, y);
}

void check_turn(findings& out, const lineage_model& lineage, const item& leased) {
  const item* first = &leased;
  for (const item& x : lineage.items())
    if (x.waiting() && x.arrival < first->arrival) first = &x;
  const bool may_overtake = can_cover(*first) && can_cover(leased) &&
                            std::is_lteq(compare(lineage, leased, *first)) &&
                            !barrier_between(lineage, *first, leased);
  out.require(first == &leased || may_overtake, "a lineage hands out its items in order", leased);
  if (first != &leased) out.saw("a late item went first");
}

}  // namespace

bool is_covered(const lineage_model& lineage, const item& x) {
  return lineage.any([&](const item& y) { return covers(lineage, y, x) && remembered(lineage, y); });
}

void check_superseding(findings& out, const lineage_model& lineage, const item& before, const item& after) {
  const auto named = after.superseded_by ? lineage.by_id.find(*after.superseded_by) : lineage.by_id.end();
  out.require(named != lineage.by_id.end(), "a superseded item names its successor", after);
  if (named == lineage.by_id.end()) return;
  const item& successor = named->second;

  if (lineage.policy->order == lane_order::source && before.facts.number && successor.facts.number)
    out.require(successor.facts.number >= before.facts.number, "the newest head is never superseded", after);
  out.require(before.state != item_state::parked && covers(lineage, successor, before),
              "only a covered item is superseded", after);
  const bool newest = !lineage.any([&](const item& y) {
    return std::is_gt(compare(lineage, y, successor)) && covers(lineage, y, before) && remembered(lineage, y);
  });
  out.require(newest, "the successor is the newest cover", after);
  if (successor.removed) out.saw("the mark covered a late item");
}

void check_hand_out(findings& out, const lineage_model& lineage, const item& leased, bool may_fail_open) {
  out.require(may_fail_open || !is_covered(lineage, leased), "a covered item is not handed out", leased);
  check_turn(out, lineage, leased);

  const review_tuple issued = leased.issued.value_or(review_tuple{});
  const review_tuple last = lineage.last_issued.value_or(review_tuple{});
  out.require(
      issued > last && (issued.lease_revision > last.lease_revision || leased.id == lineage.last_issued_to),
      "review tuples only rise", leased);
}

void check_close(findings& out, const lineage_model& lineage, const item& closed) {
  for (const item& x : lineage.items())
    if (x.facts.role == item_role::replaceable && x.state == item_state::completed && !x.removed &&
        newer(lineage, x, closed) && remembered(lineage, x))
      out.require(is_covered(lineage, x), "a late close does not have the last word", x);
}

}  // namespace headway::sim::coalescing
