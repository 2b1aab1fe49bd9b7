#include "actors/rules/coalescing/arrival.hpp"

#include <utility>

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

answer redeliver(lineage_edit& next, const item_ptr& known, const enqueue& asked) {
  if (known->live() || (known->state == item_state::completed && !asked.reopens_completed)) {
    next.count(total::duplicate);
    return {.id = known->id, .status = enqueue_status::duplicate};
  }
  item x = *known;
  // The same body again mends a damaged one, and is signed with the secret that the bot has by now.
  if (!x.facts.source.empty() && std::cmp_equal(asked.body.size, x.payload.size))
    x.payload = next.keep_body(asked.body);
  next.reopen(x, cause::redelivered);
  if (next.state().policy().order == lane_order::arrival) {
    x.arrival = next.draw();
    extend_burst(next, x);
  }
  return {.item = next.put(known, std::move(x)), .status = enqueue_status::reopened};
}

}  // namespace

result<answer> apply(lineage_edit& next, const enqueue& asked) {
  // Retention may have removed the item since the store knew it. Then the delivery is new after all.
  if (const item_ptr known = asked.known ? next.recalled_item(asked.known->item) : nullptr)
    return redeliver(next, known, asked);

  item x = next.new_item(asked.facts);
  x.payload = next.keep_body(asked.body);
  x.ahead = is_ahead(x.facts, next.now());
  next.move(x, item_state::pending, cause::arrived);
  if (asked.delay > duration::zero()) x.not_before = next.now() + asked.delay;
  extend_burst(next, x);
  next.count(total::queued);
  return answer{.item = next.put(nullptr, std::move(x))};
}

}  // namespace headway::rules
