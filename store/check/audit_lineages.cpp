// What lineages and lanes say about their items is true.
#include <algorithm>
#include <array>
#include <map>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "store/check/auditor.hpp"
#include "store/format/rows.hpp"
#include "store/format/seal.hpp"
#include "store/meta.hpp"

namespace headway::store {
namespace {

lane_name lane_in(std::string_view key) {
  return {take_text(key)};
}

/// An entry of `by_lineage` goes on with whether the item is held, and its id.
std::string_view lineage_of_entry(std::string_view key) {
  return key.substr(0, key.size() - sizeof(bool) - sizeof(serial));
}

/// What a lineage's items add up to.
struct tally {
  std::int64_t items = 0;
  std::int64_t retained = 0;
  std::int64_t live = 0;
  std::int64_t waiting = 0;
  bool leased = false;
  bool has_priorities = false;
  bool has_subject = false;
  std::optional<std::pair<serial, duration>> first_waiting;  ///< Its arrival and its priority.
  std::pair<item_id, std::string> latest_group;
  std::optional<fence> greatest;

  void add(const item& x) {
    ++items;
    retained += x.removed ? 0 : 1;
    live += x.live() ? 1 : 0;
    waiting += x.waiting() ? 1 : 0;
    leased = leased || x.lease;
    has_priorities = has_priorities || x.facts.priority != duration::zero();
    has_subject = has_subject || !x.facts.subject.empty();
    if (x.waiting() && (!first_waiting || x.arrival < first_waiting->first))
      first_waiting = {x.arrival, x.facts.priority};
    if (!x.facts.group.empty()) latest_group = std::max(latest_group, {x.id, x.facts.group});
    if (x.publishes) add_tuple(x);
  }

  void add_tuple(const item& x) {
    const fence own{*x.publishes, x.id, x.ever_completed, x.state == item_state::skipped};
    if (!greatest || std::tie(own.tuple, own.published, own.skipped) >
                         std::tie(greatest->tuple, greatest->published, greatest->skipped))
      greatest = own;
  }
};

/// By the keys of these rows of `lineages`. Their entries of `by_lineage` lie together, in the same order.
std::map<std::string_view, tally> tallies_of(const auditor& on, std::span<const entry> lineages) {
  std::map<std::string_view, tally> sums;
  for (const entry& each : lineages) sums[each.key];
  key_range rest = under(std::string{sums.rbegin()->first}, audit_batch);
  rest.from = sums.begin()->first;
  for (bool more = true; more;) {
    std::vector<entry> page = on.rows.scan(table::by_lineage, rest);
    more = page.size() == rest.limit;
    if (more) rest.from = page.back().key + '\0';
    std::erase_if(page, [](const entry& x) { return !is_sealed(x.key, x.value); });
    std::vector<std::string> keys(page.size());
    std::ranges::transform(page, keys.begin(), [](const entry& x) { return key_of(id_ending(x.key)); });
    const auto items = on.records<item>(table::items, keys);
    for (std::size_t n = 0; n < page.size(); ++n)
      if (const auto sum = sums.find(lineage_of_entry(page[n].key)); items[n] && sum != sums.end())
        sum->second.add(*items[n]);
  }
  return sums;
}

/// The record may know more than the items that are left, but never less. Gives the fault, if there is one.
std::string mend_memory(lineage_record& record, const tally& sum) {
  std::string fault;
  if (!record.greatest && sum.greatest) {
    fault = "has lost its fence";
    record.greatest = sum.greatest;
  }
  if (record.group.empty() && !sum.latest_group.second.empty()) {
    fault = "has lost its group";
    record.group = sum.latest_group.second;
  }
  if (sum.has_priorities && !std::exchange(record.has_priorities, true))
    fault = "ignores its items' priorities";
  if (sum.has_subject && !std::exchange(record.has_subject, true)) fault = "has lost its subject";
  return fault;
}

std::string mend_visit(lineage_record& record, const tally& sum) {
  std::string fault;
  if (sum.first_waiting && !sum.leased && !record.next) {
    fault = "has work that no claim would find";
    // Too early is safe: the first visit works out the real times.
    const auto [arrival, priority] = *sum.first_waiting;
    record.next = {.due = record.active_at,
                   .ready_at = record.active_at,
                   .place = arrival,
                   .as_of = record.active_at,
                   .priority = priority};
  }
  if (!record.next) return fault;
  const next_visit stored = *record.next;
  record.next->group = record.group;
  record.next->waiting = record.group.empty() ? 0 : sum.waiting;
  if (fault.empty() && record.next != stored)
    fault = stored.group == record.group ? "miscounts what waits in its group" : "waits outside its group";
  return fault;
}

std::string mend_counts(lineage_record& record, const tally& sum) {
  // Format 1 had no groups, and did not count the items that wait.
  const bool uncounted = record.waiting == 0 && record.group.empty();
  const std::array counted{record.retained, record.live, uncounted ? sum.waiting : record.waiting};
  std::tie(record.retained, record.live, record.waiting) = std::tie(sum.retained, sum.live, sum.waiting);
  if (counted == std::array{sum.retained, sum.live, sum.waiting}) return {};
  return fmt::format("counts {} items, {} of them live and {} waiting, and has {}, {} and {}", counted[0],
                     counted[1], counted[2], sum.retained, sum.live, sum.waiting);
}

void audit_lineage(const auditor& on, const std::string& key, const lineage_row& stored, const tally& sum) {
  lineage_record right = stored.second;
  std::string fault;
  for (const auto step : {mend_memory, mend_visit, mend_counts})
    if (std::string found = step(right, sum); !found.empty()) fault = std::move(found);
  if (fault.empty()) return;
  row mended = row_of(table::lineages, key, lineage_row{stored.first, right});
  if (sum.items == 0 && !right.greatest) mended.value.reset();
  on.found({describe(lane_in(key), stored.first) + " " + fault, {std::move(mended)}});
}

/// The key of the lineage's row.
std::string lineage_behind(table index, const entry& x) {
  if (index == table::ready) return x.key;
  if (index == table::dormant) return key_of(lane_in(x.key), decode<lineage_key>(x.key, x.value));
  const auto owner = decode<result_row>(x.key, x.value);
  return key_of(owner.lane, owner.lineage);
}

void audit_entries_of_lineages(const auditor& on, table index, std::span<const entry> batch) {
  std::vector<std::string> owners(batch.size());
  std::ranges::transform(batch, owners.begin(), std::bind_front(lineage_behind, index));
  const auto lineages = on.records<lineage_row>(table::lineages, owners);
  for (std::size_t n = 0; n < batch.size(); ++n) {
    const lane_name lane = lane_in(owners[n]);
    const std::vector<row> right =
        lineages[n] ? index_rows(lane, lineages[n]->first, lineages[n]->second) : std::vector<row>{};
    // A value's checksum covers its key.
    if (std::ranges::count(right, batch[n].value, &row::value) == 0)
      on.stray(index, batch[n].key,
               fmt::format("an entry of {} in lane {} matches no lineage", name_of(index), lane.value));
  }
}

void audit_meta(const auditor& on, serial greatest) {
  const auto stored =
      on.records<std::int64_t>(table::meta, std::array{std::string{format_key}, std::string{sequence_key}});
  if (!stored[0]) on.found({"the store has lost its format", {meta_row(format_key, format_version)}});
  if (stored[1] < greatest)
    on.found({"the store's sequence is lost, or behind its ids",
              {meta_row(sequence_key, std::max(greatest, serial_beyond_all()))}});
}

}  // namespace

void audit_lineages(const auditor& on) {
  on.each_batch(table::lineages, [&](std::span<const entry> batch) {
    const auto sums = tallies_of(on, batch);
    for (const entry& each : batch)
      if (const auto stored = readable<lineage_row>(each.key, each.value))
        audit_lineage(on, each.key, *stored, sums.at(each.key));
  });
}

void audit_lineage_entries(const auditor& on) {
  for (const table index : {table::ready, table::dormant, table::by_result})
    on.each_batch(index, [&](std::span<const entry> batch) { audit_entries_of_lineages(on, index, batch); });
}

void audit_lineages_are_indexed(const auditor& on) {
  std::vector<expected_row> expected;
  on.each_record<lineage_row>(table::lineages, [&](const std::string& key, const lineage_row& stored) {
    const lane_name lane = lane_in(key);
    for (row& each : index_rows(lane, stored.first, stored.second))
      expected.push_back({std::move(each), describe(lane, stored.first)});
    if (expected.size() >= audit_batch) on.expect(std::exchange(expected, {}));
  });
  on.expect(std::move(expected));
}

void audit_lanes(const auditor& on) {
  std::map<lane_name, lane_record> counted;
  serial greatest = 0;
  on.each_record<item>(table::items, [&](const std::string&, const item& x) {
    if (!x.removed) ++counted[x.lane].depth[x.state];
    if (x.payload.made_by) counted[x.lane].kind = lane_kind::publication;
    greatest = std::max(greatest, x.id.value);
  });
  on.each_record<lineage_row>(table::lineages, [&](const std::string& key, const lineage_row& stored) {
    lane_record& lane = counted[lane_in(key)];
    if (stored.second.greatest) lane.kind = lane_kind::publication;
    greatest = std::max(greatest, stored.second.stamp);
  });
  on.each_record<lane_record>(table::lanes, [&](const std::string& name, lane_record stored) {
    const auto depth = counted[{name}].depth;
    counted.erase({name});
    if (std::exchange(stored.depth, depth) != depth)
      on.found({fmt::format("lane {} miscounts its items", name), {row_of(table::lanes, name, stored)}});
  });
  for (const auto& [name, record] : counted)
    on.found({fmt::format("lane {} has lost its totals, and whether it is paused", name.value),
              {row_of(table::lanes, name.value, record)}});
  audit_meta(on, greatest);
}

}  // namespace headway::store
