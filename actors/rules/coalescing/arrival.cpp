#include "actors/rules/coalescing/arrival.hpp"

#include <tuple>
#include <utility>

#include "actors/rules/coalescing/made_up.hpp"
#include "store/base/bounded.hpp"

namespace headway::rules {
namespace {

/// A sender whose clock is far ahead would otherwise cover all that comes after it.
bool is_ahead(const item_facts& facts, time_point now) {
  const timestamp* time = facts.version ? std::get_if<timestamp>(&*facts.version) : nullptr;
  return time && to_time_point(*time) > now + std::chrono::hours{1};
}

/// Call it before the item is put.
void extend_burst(lineage_edit& next, const item& arrived) {
  if (arrived.facts.role != item_role::replaceable) return;
  lineage_record& record = next.record();
  if (!record.burst_began_at || !next.state().in_order().first({trait::supersedable}))
    record.burst_began_at = next.now();
  record.burst_last_at = next.now();
}

/// GitHub sends one event to every hook under one id. Only the same hook's repeat is a redelivery.
bool asks_again(const enqueue& asked, const item& known) {
  const std::string& hook = asked.facts.hook_id;
  return asked.reopens_completed &&
         (hook.empty() || known.facts.hook_id.empty() || hook == known.facts.hook_id);
}

/// Whether two payloads say the same. Format 1 kept only the first few of these facts.
bool same_event(const item_facts& stored, const item_facts& fresh) {
  const auto first = [](const item_facts& x) {
    return std::tie(x.event, x.action, x.repository, x.number, x.version, x.head, x.before);
  };
  const auto rest = [](const item_facts& x) {
    return std::tie(x.base, x.sender, x.clone_url, x.draft, x.closed, x.stage, x.several_refs);
  };
  return first(stored) == first(fresh) && (stored.ref.empty() || stored.ref == fresh.ref) &&
         (rest(stored) == rest(fresh) || rest(stored) == rest({}));
}

answer redeliver(lineage_edit& next, const item_ptr& known, const enqueue& asked) {
  const bool dealt_with = known->done() || known->state == item_state::skipped;
  const bool may_have_run = known->facts.once && known->facts.lock_lacks.empty();
  const bool is_order = known->facts.order != comment_order::none;
  if (known->live() || may_have_run || is_order || (dealt_with && !asks_again(asked, *known))) {
    next.count(total::duplicate);
    return {.id = known->id, .status = enqueue_status::duplicate};
  }
  item x = *known;
  // The same event again mends a damaged one, and is signed with the secret that the bot has by now.
  if (!x.facts.source.empty() && same_event(x.facts, asked.facts)) x.payload = next.keep_body(asked.body);
  // Its rule may have been mended since.
  if (!x.facts.lock_lacks.empty()) {
    x.facts.lock = asked.facts.lock;
    x.facts.lock_lacks = asked.facts.lock_lacks;
    x.error.clear();
  }
  next.reopen(x, cause::redelivered);
  if (next.state().policy().order == lane_order::arrival) {
    x.arrival = next.draw();
    extend_burst(next, x);
  }
  return {.item = next.put(known, std::move(x)), .status = enqueue_status::reopened};
}

bool acts_once(const item_facts& facts) {
  return facts.once || facts.order != comment_order::none;
}

/// The item that an arrival is again, although the store knows no such delivery.
item_ptr known_by_the_mark(const lineage& state, const item_facts& facts) {
  if (item_ptr close = same_close_as(state, facts)) return close;
  if (!acts_once(facts) || facts.delivery_id.empty()) return nullptr;
  // After a move, the store knows the delivery by the item's twin, which retention may take first.
  const item_test is_same = [&facts](const item_ptr& x) {
    return (x->removed || (x->shares_delivery && x->issued)) && x->facts.lock_lacks.empty() &&
           x->facts.delivery_id == facts.delivery_id && x->facts.source == facts.source;
  };
  const item_ptr running = state.in_order().first({trait::leased}, is_same);
  return running ? running : state.in_order().first({trait::finished}, is_same);
}

}  // namespace

bool may_be_known_by_the_mark(const item_facts& facts) {
  return facts.role == item_role::closing || acts_once(facts);
}

result<answer> apply(lineage_edit& next, const enqueue& asked) {
  // Retention may have removed the item since the store knew it. Then the delivery is new after all.
  if (const item_ptr known = asked.known ? next.recalled_item(asked.known->item) : nullptr)
    return redeliver(next, known, asked);
  if (const item_ptr same = known_by_the_mark(next.state(), asked.facts)) {
    next.count(total::duplicate);
    return answer{.id = same->id, .status = enqueue_status::duplicate};
  }

  item x = next.new_item(asked.facts);
  x.payload = next.keep_body(asked.body);
  x.ahead = is_ahead(x.facts, next.now());
  next.move(x, item_state::pending, cause::arrived);
  if (asked.delay > duration::zero()) x.not_before = next.now() + asked.delay;
  extend_burst(next, x);
  next.count(total::queued);
  next.fail_if_lock_lacks(x);
  return answer{.item = next.put(nullptr, std::move(x))};
}

result<answer> apply(lineage_edit& next, const note_ignored& asked) {
  constexpr std::size_t max_ignored_heads = 8;
  std::vector<std::string>& heads = next.record().ignored_heads;
  std::erase(heads, asked.head);
  append_within(max_ignored_heads, heads, asked.head);
  next.record().active_at = next.now();
  return answer{};
}

}  // namespace headway::rules
