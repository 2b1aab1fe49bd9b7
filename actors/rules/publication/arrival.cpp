#include "actors/rules/publication/arrival.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "actors/rules/publication/tuples.hpp"

namespace headway::rules {
namespace {

/// Puts the fence at a tuple, and keeps what is known about that tuple.
void move_fence(lineage_edit& next, const review_tuple& to) {
  const item_ptr found = item_for(next.state(), to);
  next.record().greatest = {to, found ? std::optional{found->id} : std::nullopt,
                            is_published(next.state(), to), found && found->state == item_state::skipped};
}

void raise_fence(lineage_edit& next, const review_tuple& to) {
  if (const auto& greatest = next.record().greatest; !greatest || to > greatest->tuple) move_fence(next, to);
}

/// If there are more than one step can take, the next claim supersedes the rest.
void retire_below_fence(lineage_edit& next) {
  const selection below{.with = trait::live,
                        .to = same_tuple(trait::any, next.record().greatest->tuple).from};
  for (const item_ptr& x : next.state().ranked().lowest(below, max_step))
    if (!x->lease) {
      retirement why = *redundancy_of(next.state(), x);
      why.cover = item_for(next.state(), next.record().greatest->tuple);
      retire_redundant(next, why);
      pass_on_place(next, why);
    }
}

item new_publication(lineage_edit& next, const publish& asked) {
  item x = next.new_item(asked.facts);
  x.payload = next.keep_body(asked.body, asked.made_by);
  x.publishes = asked.tuple;
  x.legacy_key = asked.legacy_key;
  next.move(x, item_state::pending, cause::arrived);
  return x;
}

/// The answer to a delivery that makes no item of its own.
answer absorbed(lineage_edit& next, const publish& asked, item_id into, enqueue_status status) {
  const item_ptr at_fence = item_for(next.state(), next.record().greatest->tuple);
  if (const item_ptr found = at_fence && at_fence->id == into ? at_fence : next.recalled_item(into)) {
    item x = *found;
    ++x.absorbed;
    next.put(found, std::move(x));
  }
  next.remember_alias(asked.facts.delivery_id, into);
  if (status == enqueue_status::deduplicated) next.count(total::deduplicated);
  if (status == enqueue_status::superseded) next.count(total::superseded);
  return {.id = into, .status = status};
}

answer arrive_late(lineage_edit& next, const publish& asked) {
  const std::vector<item_ptr>& known = next.stored().items;
  if (const auto same = std::ranges::find(known, asked.tuple, &item::publishes); same != known.end())
    return absorbed(next, asked, (*same)->id, enqueue_status::superseded);

  item x = new_publication(next, asked);
  next.supersede(x, *redundancy_of(next.state(), std::make_shared<const item>(x)));
  return {.item = next.put(nullptr, std::move(x)), .status = enqueue_status::superseded};
}

answer arrive_again(lineage_edit& next, const publish& asked, const item_ptr& existing) {
  if (asked.made_by <= existing->standby.value_or(existing->payload).made_by)
    return absorbed(next, asked, existing->id, enqueue_status::deduplicated);

  item x = *existing;
  artifact fresher = next.keep_body(asked.body, asked.made_by);
  if (x.lease)
    x.standby = std::move(fresher);
  else
    replace_artifact(next, x, std::move(fresher));
  next.put(existing, std::move(x));
  answer reply = absorbed(next, asked, existing->id,
                          existing->live() ? enqueue_status::deduplicated : enqueue_status::reopened);
  reply.artifact = existing->lease ? artifact_fate::standing_by : artifact_fate::kept;
  return reply;
}

answer arrive_first(lineage_edit& next, const publish& asked) {
  const item_ptr added = next.put(nullptr, new_publication(next, asked));
  next.count(total::queued);
  if (auto& greatest = next.record().greatest; greatest->tuple == asked.tuple) greatest->item = added->id;
  return {.item = added, .artifact = artifact_fate::kept};
}

answer arrive_at_fence(lineage_edit& next, const publish& asked) {
  if (const fence& greatest = *next.record().greatest; greatest.published || greatest.skipped)
    return absorbed(next, asked, *greatest.item, enqueue_status::deduplicated);
  const item_ptr existing = item_for(next.state(), asked.tuple);
  return existing ? arrive_again(next, asked, existing) : arrive_first(next, asked);
}

/// Producers start their generations again, so a lower one may be a new try at what has failed.
/// The record of a format 1 store does not say what was published, so the items are asked as well.
item_ptr failure_to_take_over(const lineage_edit& next, const publish& asked) {
  const lineage_record& record = next.state().record();
  const std::int64_t revision = record.greatest->tuple.lease_revision;
  const auto published = [&](const item_ptr& x) {
    return x->ever_completed && x->publishes->lease_revision == revision;
  };
  if (asked.tuple.lease_revision != revision || record.greatest->published ||
      record.published_revision == revision || std::ranges::any_of(next.stored().items, published))
    return nullptr;
  item_ptr x = item_for(next.state(), record.greatest->tuple);
  return x && x->state == item_state::failed && asked.made_by > x->payload.made_by ? x : nullptr;
}

item imported_item(lineage_edit& next, const imported_row& row) {
  item x = next.new_item(row.facts);
  x.payload = row.body ? next.keep_body(*row.body, row.made_by) : artifact{.made_by = row.made_by};
  x.publishes = row.tuple;
  x.legacy_key = row.legacy_key;
  x.received_at = row.received_at.value_or(next.now());
  x.arrival = row.arrival.value_or(x.arrival);
  x.attempts = row.attempts;
  x.error = row.error;
  x.ever_completed = row.state == item_state::completed;
  next.move(x, row.state, cause::imported);
  if (x.waiting()) x.changed_at = std::min(x.received_at, next.now());
  if (row.state == item_state::processing) {
    x.attempts = std::max(x.attempts, 1);
    x.lease = lease_terms{.token = row.lease,
                          .period = std::max(row.expires_in, next.state().policy().lease),
                          .first_period = row.expires_in,
                          .since = next.now(),
                          .ready_at = next.now(),
                          .position = x.arrival};
  }
  return x;
}

}  // namespace

void inform_fence(lineage_edit& next) {
  const std::optional<fence> greatest = next.record().greatest;
  if (!greatest || greatest->published) return;
  const item_ptr found = item_for(next.state(), greatest->tuple);
  if (found && (!greatest->skipped || found->ever_completed)) move_fence(next, greatest->tuple);
}

void replace_artifact(lineage_edit& next, item& x, artifact fresher, std::optional<item_id> from) {
  const std::string note =
      fmt::format("{} replaces {}", describe(*fresher.made_by), describe(*x.payload.made_by));
  x.payload = std::move(fresher);
  if (x.live())
    next.remark(x, cause::replaced, note, from);
  else
    next.reopen(x, cause::replaced, from, note);
}

void retire_redundant(lineage_edit& next, const retirement& why) {
  item x = *why.retired;
  if (why.reason == supersede_reason::duplicate) {
    const item_ptr kept = item_for(next.state(), *x.publishes);
    if (kept && kept->id == why.successor && kept->live() && x.payload.made_by > kept->payload.made_by) {
      item fresher = *kept;
      replace_artifact(next, fresher, x.payload, x.id);
      x.payload.body.reset();
      next.put(kept, std::move(fresher));
    }
  }
  next.supersede(x, why);
  next.put(why.retired, std::move(x));
}

result<answer> apply(lineage_edit& next, const publish& asked) {
  if (asked.facts.from_item) next.bring_result();
  if (asked.known) {
    next.count(total::duplicate);
    return answer{.id = asked.known->item, .status = enqueue_status::duplicate};
  }
  if (below_fence(next.state(), asked.tuple)) {
    const item_ptr failed = failure_to_take_over(next, asked);
    return failed ? arrive_again(next, asked, failed) : arrive_late(next, asked);
  }

  raise_fence(next, asked.tuple);
  answer reply = arrive_at_fence(next, asked);
  if (reply.status == enqueue_status::queued) retire_below_fence(next);
  return reply;
}

result<answer> apply(lineage_edit& next, const import_rows& asked) {
  answer reply;
  std::set<std::string> seen = next.stored().imported;
  for (const imported_row& row : asked.rows) {
    if (!seen.insert(row.legacy_key).second) continue;
    next.remember_import(row.legacy_key);
    if (next.put(nullptr, imported_item(next, row))->live()) next.count(total::queued);
    ++reply.changed;
    if (!row.tuple) continue;
    raise_fence(next, *row.tuple);
    if (const fence& greatest = *next.record().greatest; greatest.tuple == row.tuple && !greatest.published)
      move_fence(next, *row.tuple);
  }
  return reply;
}

result<answer> apply(lineage_edit& next, const set_fence& asked) {
  if (const auto& greatest = next.record().greatest; greatest && greatest->tuple == asked.tuple)
    return answer{};
  for (const item_ptr& x : next.stored().items)
    if (x->state != item_state::superseded) next.hold_again(x);
  move_fence(next, asked.tuple);
  return answer{};
}

result<answer> apply(lineage_edit& next, const reconcile& asked) {
  answer reply;
  for (std::optional<sort_key> from = selection{}.from; from && reply.changed < asked.limit;) {
    const redundant_items found = find_redundant(next.state(), asked.limit - reply.changed, *from);
    for (const retirement& each : found.eligible) retire_redundant(next, each);
    reply.changed += found.eligible.size();
    from = found.next;
  }
  return reply;
}

}  // namespace headway::rules
