#include "tests/actors/plain/plain_rules.hpp"

#include <algorithm>

namespace headway::test {
namespace {

bool any(const plain_rules& all, const auto& matches) {
  return std::ranges::any_of(all.items, [&](const item* x) { return matches(*x); });
}

bool says_closed(const item& x) {
  return x.facts.closed && x.facts.role == item_role::replaceable;
}

bool versions_compare(const plain_rules& all, const item& a, const item& b) {
  return all.policy.order == lane_order::source && a.facts.version && b.facts.version &&
         a.facts.version->index() == b.facts.version->index() && a.ahead == b.ahead;
}

bool same_work(const item& a, const item& b) {
  return a.facts.work_name() == b.facts.work_name();
}

/// Of the same version, or of the same work and both of none.
bool is_peer(const item& a, const item& b) {
  const bool counts = a.facts.ordered() || a.facts.on_branch || (a.facts.version && !a.facts.before.empty());
  return counts && a.facts.role != item_role::barrier && (a.facts.version || same_work(a, b)) &&
         a.facts.version == b.facts.version && a.ahead == b.ahead && says_closed(a) == says_closed(b);
}

bool follows_directly(const plain_rules& all, const item& y, const item& x) {
  const item_facts& push = y.facts;
  if (!push.before.empty() && push.before == x.facts.head) return true;
  const auto earlier = [&](const auto& matches) {
    return any(all,
               [&](const item& z) { return is_peer(z, y) && z.arrival < y.arrival && matches(z.facts); });
  };
  const bool has_no_before = !push.on_branch || (push.before.empty() && !push.reopens);
  const bool returns = !push.head.empty() && earlier([&](const item_facts& z) {
    return z.head == push.head && z.before != push.before;
  });
  const bool makes_again =
      push.reopens && earlier([](const item_facts& z) { return z.reopens || z.head.empty(); });
  return x.arrival < y.arrival && (has_no_before || returns || makes_again);
}

bool follows(const plain_rules& all, const item& y, const item& x) {
  const auto [reached, added] = all.followed.try_emplace(y.id);
  for (std::vector open{&y}; added && !open.empty();) {
    const item* from = open.back();
    open.pop_back();
    for (const item* to : all.items)
      if (!reached->second.contains(to->id) && is_peer(*to, y) && follows_directly(all, *from, *to)) {
        reached->second.insert(to->id);
        open.push_back(to);
      }
  }
  return reached->second.contains(x.id);
}

using fact_field = std::string item_facts::*;

/// Whether events of `from`'s version lead from its head to that of `to`, or from its base.
bool leads(const plain_rules& all, const item& from, const item& to, fact_field old, fact_field now) {
  std::set<std::string> reached;
  for (std::size_t size = 1; std::exchange(size, reached.size()) != reached.size();)
    for (const item* link : all.items)
      if (is_peer(*link, from) && !(link->facts.*old).empty() && !(link->facts.*now).empty() &&
          (link->facts.*old == from.facts.*now || reached.contains(link->facts.*old)))
        reached.insert(link->facts.*now);
  return reached.contains(to.facts.*now);
}

bool wins_tie(const plain_rules& all, const item& y, const item& x) {
  const auto has_peer = [&](const auto& matches) {
    return any(all, [&](const item& z) { return is_peer(z, x) && matches(z); });
  };
  if (const auto& forge = all.settled; forge && (forge->winner == x.id || forge->winner == y.id) &&
                                       !has_peer([&](const item& z) { return z.arrival > forge->asked_at; }))
    return forge->winner == y.id;
  if (x.facts.role == item_role::closing) return false;
  if (y.facts.role == item_role::closing)
    return !x.facts.reopens && !(x.facts.push && x.facts.head != y.facts.head &&
                                 has_peer([](const item& z) { return z.facts.reopens; }));
  if (y.facts.stage != x.facts.stage)
    return y.facts.stage == run_stage::ended ||
           (y.facts.stage == run_stage::running && x.facts.stage != run_stage::ended);
  const auto only_leads = [&](fact_field old, fact_field now) {
    return leads(all, x, y, old, now) && !leads(all, y, x, old, now);
  };
  if (y.facts.head != x.facts.head) return only_leads(&item_facts::before, &item_facts::head);
  if (y.facts.base != x.facts.base && has_peer([](const item& z) { return !z.facts.base_before.empty(); }))
    return only_leads(&item_facts::base_before, &item_facts::base);
  return y.arrival > x.arrival;
}

bool barrier_between(const plain_rules& all, const item& first, const item& second) {
  return any(all, [&](const item& b) {
    return b.facts.role == item_role::barrier && b.waiting() && all.stands_before(first, b) &&
           all.stands_before(b, second);
  });
}

bool lets_go_first(const plain_rules& all, const item& x, const item& other) {
  if (!other.waiting() || other.id == x.id || x.facts.role == item_role::plain ||
      other.facts.role == item_role::plain)
    return false;
  if (!x.facts.ordered() || !other.facts.ordered()) return all.stands_before(other, x);
  return all.newer(x, other) && !barrier_between(all, x, other);
}

/// All that `x` lets go first, directly or through others.
std::set<const item*> ahead_of(const plain_rules& all, const item& x) {
  std::set<const item*> found;
  for (std::vector open{&x}; !open.empty();) {
    const item* from = open.back();
    open.pop_back();
    for (const item* other : all.items)
      if (lets_go_first(all, *from, *other) && found.insert(other).second) open.push_back(other);
  }
  return found;
}

}  // namespace

bool plain_rules::newer(const item& y, const item& x) const {
  if (y.id == x.id || !(same_work(y, x) || (y.facts.tells_state && x.facts.tells_state))) return false;
  if (says_closed(y) != says_closed(x)) return says_closed(x);
  if (policy.order == lane_order::arrival) return y.arrival > x.arrival;
  if (!y.facts.version && !x.facts.version) {
    if (!y.facts.on_branch && !x.facts.on_branch) return y.arrival > x.arrival;
    return follows(*this, y, x) && (y.arrival > x.arrival || !follows(*this, x, y));
  }
  if (!versions_compare(*this, y, x)) return false;
  return y.facts.version == x.facts.version ? wins_tie(*this, y, x) : y.facts.version > x.facts.version;
}

bool plain_rules::stands_before(const item& first, const item& second) const {
  if (first.facts.time_lags && second.arrival < first.arrival) return false;
  if (second.facts.time_lags && first.arrival < second.arrival) return true;
  if (!versions_compare(*this, first, second)) return first.arrival < second.arrival;
  return std::tie(first.facts.version, first.arrival) < std::tie(second.facts.version, second.arrival);
}

bool plain_rules::repeats(const item& y, const item& x) const {
  const auto work = [](const item_facts& of) {
    return std::tuple{of.role, of.work_name(), of.head, of.base, of.draft};
  };
  const bool was_polled = x.facts.push && x.facts.before == "0000" && !y.facts.commenter &&
                          (y.facts.reopens || (y.facts.version && y.facts.version == x.facts.version));
  return policy.repeats == repeat_handling::skip && y.id != x.id && (y.facts.push || was_polled) &&
         !y.facts.several_refs && !y.forced && !y.asked_for && y.facts.role == item_role::replaceable &&
         work(y.facts) == work(x.facts);
}

bool plain_rules::covers(const item& y, const item& x) const {
  return same_work(y, x) && outdates(y, x);
}

bool plain_rules::outdates(const item& y, const item& x) const {
  if (x.facts.role != item_role::replaceable || x.forced || x.facts.several_refs || !y.facts.ordered())
    return false;
  if ((x.lease && repeats(y, x)) || (y.facts.command && !x.facts.command)) return false;
  const bool in_doubt = y.facts.commenter && y.facts.is_public && !y.facts.commenter->writer && !y.allowed;
  if (y.untrusted == distrust::author ||
      (in_doubt && (y.untrusted || y.facts.commenter != x.facts.commenter)))
    return false;
  return (y.ever_completed || ((y.waiting() || y.lease) && !barrier_between(*this, x, y))) && newer(y, x);
}

bool plain_rules::covered(const item& x) const {
  return any(*this, [&](const item& y) { return covers(y, x); });
}

bool plain_rules::is_newest_cover(const item& y, const item& x) const {
  return covers(y, x) && !any(*this, [&](const item& z) { return covers(z, x) && newer(z, y); });
}

bool plain_rules::may_go_next(const item& x) const {
  const item* first = &x;
  for (const item* each : items)
    if (each->waiting() && each->arrival < first->arrival) first = each;
  const std::set<const item*> ahead = ahead_of(*this, *first);
  if (first->id != x.id) return std::ranges::count(ahead, x.id, &item::id) > 0 && ahead_of(*this, x).empty();
  // Where times and arrivals contradict each other, arrival decides.
  return ahead.empty() ||
         std::ranges::any_of(ahead, [&](const item* each) { return ahead_of(*this, *each).contains(each); });
}

bool plain_rules::overtaken(const item& barrier) const {
  return any(*this, [&](const item& x) {
    return x.facts.ordered() && (x.issued || x.done()) && stands_before(barrier, x);
  });
}

const item* plain_rules::to_reopen(const item& last, bool forced) const {
  const auto counts = [&](const item& y) {
    return y.facts.ordered() && !y.facts.command && y.ever_completed && newer(y, last);
  };
  const item* newest = nullptr;
  for (const item* y : items)
    if (counts(*y) && !any(*this, [&](const item& z) { return counts(z) && newer(z, *y); }) &&
        (!newest || y->arrival > newest->arrival))
      newest = y;
  if (!newest || last.facts.command || newest->removed || newest->facts.once ||
      any(*this, [&](const item& y) { return outdates(y, *newest); }))
    return nullptr;
  const bool skipped_by_worker = newest->state == item_state::skipped && !newest->untrusted;
  if (!newest->done() && (!skipped_by_worker || last.facts.role != item_role::closing)) return nullptr;
  const bool stays =
      last.facts.role == item_role::closing ? newest->facts.role == item_role::closing : forced;
  return stays ? nullptr : newest;
}

}  // namespace headway::test
