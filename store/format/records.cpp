// The fields of each record, in the order in which they are stored.
#include "store/format/records.hpp"

#include <concepts>
#include <type_traits>

#include "store/format/archive.hpp"
#include "store/format/earlier.hpp"
#include "store/format/seal.hpp"

namespace headway::store {

/// The encoder sees a record as const, the decoder does not.
template <class T, class Record>
concept a = std::same_as<std::remove_const_t<T>, Record>;

void fields(auto& archive, a<timestamp> auto& x) {
  archive(x.seconds, x.nanos);
}

void fields(auto& archive, a<review_tuple> auto& x) {
  archive(x.lease_revision, x.claim_generation);
}

void fields(auto& archive, a<producer> auto& x) {
  archive(x.run_id, x.run_attempt);
}

void fields(auto& archive, a<artifact> auto& x) {
  archive(x.body, x.size, x.made_by);
}

void fields(auto& archive, a<lease_terms> auto& x) {
  archive(x.token, x.worker, x.claim_id, x.period, x.first_period, x.since, x.ready_at, x.position);
}

void fields(auto& archive, a<receipt> auto& x) {
  archive(x.token, x.reported, x.result, x.singly);
}

void fields(auto& archive, a<transition> auto& x) {
  archive(x.at, x.state, x.why, x.worker, x.note, x.by);
}

void fields(auto& archive, a<item_facts> auto& x) {
  archive(x.role, x.source, x.delivery_id, x.event, x.action, x.repository, x.number, x.version, x.head,
          x.before, x.reopens);
}

void fields(auto& archive, a<account> auto& x) {
  archive(x.name, x.id, x.writer, x.by_settings);
}

void fields(auto& archive, a<pull_code> auto& x) {
  archive(x.head, x.fork_of);
}

void fields(auto& archive, a<result_address> auto& x) {
  archive(x.lane, x.key);
}

void fields(auto& archive, a<past_run> auto& x) {
  archive(x.found, x.ended);
}

void fields(auto& archive, a<output_ref> auto& x) {
  archive(x.attempt, x.run);
}

void fields(auto& archive, a<item> auto& x) {
  archive(x.id, x.lane, x.key, x.facts, x.payload);
  archive(x.state, x.arrival, x.received_at, x.changed_at, x.not_before, x.attempts, x.error, x.lease,
          x.superseded_by, x.reason);
  bool unused = false;
  archive(x.ahead, x.forced, x.ever_completed, unused, x.removed);
  archive(x.issued, x.publishes, x.standby, x.legacy_key, x.receipts, x.history);
  auto& facts = x.facts;
  archive.added(x.delivery_per_lane, facts.push, facts.on_branch, facts.several_refs, facts.draft,
                facts.closed, facts.time_lags);
  archive.added(facts.ref, facts.base, facts.sender, facts.clone_url, facts.hook_id);
  archive.added(x.last_completed_head, x.overtaken, x.asked_for, facts.work, facts.stage, facts.lacks);
  archive.added(facts.command, facts.shaped_by, facts.group, x.claimed_in, facts.priority, x.inherited_place);
  archive.added(facts.subject, facts.from_item, x.absorbed, x.result_in);
  archive.added(x.outputs, x.has_printed, x.url, x.ending, x.second_chances);
  archive.added(x.has_provenance, facts.tells_state, facts.origin, facts.is_public, facts.base_before,
                facts.fork_owner);
  archive.added(facts.commenter, x.learnt, x.allowed, x.untrusted);
  if (x.lease) archive.added(x.lease->grace);
  archive.added(x.result_subject, x.found, x.shares_delivery);
  archive.added(x.unseen, facts.once, facts.lock, facts.lock_lacks, x.after_close, facts.writers_only);
  archive.added(facts.repository_id, x.joins_pushes, x.skipped_for, x.earlier_run);
  archive.added(facts.order, facts.ordered_head, facts.marks_ready, x.by_stranger, x.with_status, x.by_close);
}

void fields(auto& archive, a<carried_result> auto& x) {
  archive(x.repository, x.number, x.subject, x.payload);
}

void fields(auto& archive, a<handover> auto& x) {
  archive(x.id.to, x.id.stamp, x.id.about, x.result);
  fields(archive, x.about);  // Last, so that an item can go on growing.
}

void fields(auto& archive, a<next_visit> auto& x) {
  archive(x.due, x.ready_at, x.place, x.as_of, x.debounced);
}

/// They end each row that has a `next_visit`.
void added_fields(auto& archive, a<next_visit> auto& x) {
  archive.added(x.group, x.waiting, x.waits_since, x.priority);
}

void fields(auto& archive, a<ready_row> auto& x) {
  archive(x.key, x.next);
  added_fields(archive, x.next);
  archive.added(x.next.lock);
}

void fields(auto& archive, a<item_rate> auto& x) {
  archive(x.count, x.per);
}

void fields(auto& archive, a<named_limit_record> auto& x) {
  auto& set = x.record.overrides;
  archive(x.group, x.record.rate_used_until, x.record.held_until, set.weight, set.max_running, set.rate,
          set.burst, set.paused);
}

void fields(auto& archive, a<fence> auto& x) {
  archive(x.tuple, x.item, x.published);
}

void fields(auto& archive, a<latest_run> auto& x) {
  archive(x.arrival, x.forced, x.completed);
}

void fields(auto& archive, a<settled_tie> auto& x) {
  archive(x.winner, x.asked_at);
}

void fields(auto& archive, a<result_key> auto& x) {
  archive(x.source, x.work, x.number, x.repository, x.subject, x.spelled, x.key);
}

void fields(auto& archive, a<result_row> auto& x) {
  archive(x.lane, x.lineage, x.leads_to);
}

void fields(auto& archive, a<lineage_record> auto& x) {
  archive(x.stamp, x.retained, x.live, x.active_at, x.free_since, x.next, x.burst_began_at, x.burst_last_at,
          x.reviewing, x.greatest);
  archive.added(x.last_run, x.completed_head, x.settled, x.ignored_heads);
  archive.added(x.waiting, x.group, x.has_priorities, x.has_subject, x.published_revision);
  if (x.next) added_fields(archive, *x.next);
  archive.added(x.allowed_heads, x.push_work, x.completed_heads, x.result_keys);
  if (x.greatest) archive.added(x.greatest->skipped);
  if (x.last_run) archive.added(x.last_run->passed_at);
  if (x.next) archive.added(x.next->lock);
}

void fields(auto& archive, a<lane_record> auto& x) {
  archive(x.depth, x.totals, x.undone, x.kind, x.paused);
}

void fields(auto& archive, a<repository_name> auto& x) {
  archive(x.seen.source, x.seen.id, x.seen.name, x.in_keys, x.order);
}

void fields(auto& archive, a<activity_step> auto& x) {
  archive(x.totals, x.waiting, x.peak);
}

void fields(auto& archive, a<chart_hour> auto& x) {
  archive(x.lane, x.start, x.steps);
}

void fields(auto& archive, a<ignored_webhook> auto& x) {
  archive(x.order, x.at, x.lane, x.key, x.by, x.push);
  archive(x.source, x.delivery_id, x.event, x.action, x.repository, x.number, x.head);
}

void fields(auto& archive, a<delivery_record> auto& x) {
  archive(x.item, x.lane, x.key, x.alias);
}

void fields(auto& archive, a<delivery_alias> auto& x) {
  archive(x.delivery_id, x.item, x.received_at);
}

template <class T>
std::string encode(std::string_view key, const T& record) {
  encoder out;
  out(record);
  return seal(key, out.take());
}

template <class T>
T decode(std::string_view key, std::string_view value) {
  decoder in{unseal(key, value)};
  T record{};
  if (!read_earlier_layout(in, record)) in(record);
  if (!in.rest().empty()) throw damaged{"it is longer than its fields"};
  if constexpr (std::same_as<T, item>) infer_added_facts(record);
  return record;
}

#define HEADWAY_STORED(T)                                  \
  template std::string encode(std::string_view, const T&); \
  template T decode<T>(std::string_view, std::string_view)

HEADWAY_STORED(std::int64_t);
HEADWAY_STORED(std::string);
HEADWAY_STORED(lineage_key);
HEADWAY_STORED(item);
HEADWAY_STORED(lineage_row);
HEADWAY_STORED(ready_row);
HEADWAY_STORED(lane_record);
HEADWAY_STORED(named_limit_record);
HEADWAY_STORED(delivery_record);
HEADWAY_STORED(delivery_alias);
HEADWAY_STORED(handover);
HEADWAY_STORED(repository_name);
HEADWAY_STORED(chart_hour);
HEADWAY_STORED(ignored_webhook);
HEADWAY_STORED(result_row);

}  // namespace headway::store
