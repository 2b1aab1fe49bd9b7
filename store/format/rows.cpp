#include "store/format/rows.hpp"

#include <algorithm>
#include <compare>
#include <set>
#include <span>

#include "store/format/body.hpp"
#include "store/format/keys.hpp"
#include "store/format/seal.hpp"

namespace headway::store {
namespace {

/// An entry whose key says it all.
row bare_row(table in, std::string key) {
  std::string value = seal(key, {});
  return {in, std::move(key), std::move(value)};
}

/// Writes only the entries that differ, since most changes leave most of them alone.
void append_difference(std::vector<row>& out, std::vector<row> before, std::vector<row> after) {
  for (row& old : before) {
    const auto kept =
        std::ranges::find_if(after, [&](const row& x) { return x.in == old.in && x.key == old.key; });
    if (kept == after.end())
      out.push_back({old.in, std::move(old.key), std::nullopt});
    else if (kept->value == old.value)
      after.erase(kept);
  }
  std::ranges::move(after, std::back_inserter(out));
}

void append_item(std::vector<row>& out, const item_change& change) {
  append_difference(out, change.before ? index_rows(*change.before, change.was_held) : std::vector<row>{},
                    change.after ? index_rows(*change.after, change.held) : std::vector<row>{});
  for (const output_ref& old :
       change.before ? std::span{change.before->outputs} : std::span<const output_ref>{})
    if (!change.after || std::ranges::count(change.after->outputs, old) == 0)
      out.push_back({table::outputs, key_of(change.before->id, old.run), std::nullopt});
  if (!change.after)
    out.push_back({table::items, key_of(change.before->id), std::nullopt});
  else if (change.after != change.before)
    out.push_back(row_of(table::items, key_of(change.after->id), *change.after));
}

/// A body may pass from one item to another, so only the whole change tells which are left over.
void append_bodies(std::vector<row>& out, const lineage_change& change) {
  std::multiset<body_id> dropped;
  std::multiset<body_id> taken;
  const auto collect = [](std::multiset<body_id>& into, const item_ptr& from) {
    if (from && from->payload.body) into.insert(*from->payload.body);
    if (from && from->standby && from->standby->body) into.insert(*from->standby->body);
  };
  for (const item_change& each : change.items) {
    collect(dropped, each.before);
    collect(taken, each.after);
  }
  for (const auto& [id, body] : change.bodies)
    out.push_back({table::bodies, key_of(id), with_key(key_of(id), *body.record)});
  for (const body_id id : dropped)
    if (dropped.count(id) > taken.count(id)) out.push_back({table::bodies, key_of(id), std::nullopt});
}

/// A pull request's own fence is kept for ever.
bool is_dormant(const lineage_record& of) {
  return of.retained == 0 && (!of.greatest || of.has_subject);
}

std::string delivery_key_of(const item& x) {
  const item_facts& facts = x.facts;
  return x.delivery_per_lane || facts.source.empty()
             ? delivery_key(facts.delivery_id, facts.source, x.lane)
             : source_wide_delivery_key(facts.delivery_id, facts.source);
}

std::string alias_key(const lane_name& lane, const delivery_alias& alias) {
  return key_of(lane, alias.received_at, alias.delivery_id);
}

std::string handover_key(const handover_id& id) {
  return key_of(id.to, id.stamp, id.about);
}

std::string repository_key(const repository_sighting& seen) {
  return key_of(seen.source, seen.id, seen.name);
}

}  // namespace

void normalise(std::vector<row>& rows) {
  // Addresses are cheaper to sort than rows, and say which of two came later.
  std::vector<row*> order(rows.size());
  std::ranges::transform(rows, order.begin(), [](row& x) { return &x; });
  std::ranges::sort(order, [](const row* a, const row* b) {
    const auto by_key = a->in == b->in ? a->key <=> b->key : a->in <=> b->in;
    return std::is_eq(by_key) ? a > b : std::is_lt(by_key);
  });
  std::vector<row> sorted;
  sorted.reserve(rows.size());
  for (row* each : order)
    if (sorted.empty() || sorted.back().in != each->in || sorted.back().key != each->key)
      sorted.push_back(std::move(*each));
  rows = std::move(sorted);
}

std::vector<row> index_rows(const item& of, bool held) {
  std::vector<row> rows;
  rows.reserve(6);
  rows.push_back(bare_row(table::by_lineage, key_of(of.lane, of.key, held, of.id)));
  if (const std::string& head = of.facts.head.empty() ? of.head() : of.facts.head; !head.empty())
    rows.push_back(bare_row(table::by_head, key_of(searchable{head}, of.lane, of.key, of.id)));
  if (of.removed) return rows;

  rows.push_back(bare_row(table::by_state, key_of(of.lane, of.state, of.id)));
  if (of.holds_delivery())
    rows.push_back(row_of(table::deliveries, delivery_key_of(of), delivery_record{of.id, of.lane, of.key}));
  if (of.publishes) rows.push_back(bare_row(table::by_tuple, key_of(of.lane, of.key, *of.publishes, of.id)));
  for (const receipt& each : of.receipts)
    rows.push_back(bare_row(table::by_lease, key_of(of.lane, each.token, of.id)));
  if (!of.live()) rows.push_back(row_of(table::by_end, key_of(of.lane, of.changed_at, of.id), of.key));
  return rows;
}

std::vector<row> index_rows(const lane_name& lane, const lineage_key& key, const lineage_record& of) {
  std::vector<row> rows;
  if (of.next) rows.push_back(row_of(table::ready, key_of(lane, key), ready_row{key, *of.next}));
  if (is_dormant(of)) rows.push_back(row_of(table::dormant, key_of(lane, of.active_at, key), key));
  for (const result_key& each : of.result_keys)
    rows.push_back(
        row_of(table::by_result, key_of(each.spelled),
               result_row{lane, key, each.key == each.spelled ? std::nullopt : std::optional{each.key}}));
  return rows;
}

void append_rows(std::vector<row>& out, const lineage_change& change) {
  const auto entries = [&](const std::optional<lineage_record>& record) {
    return record ? index_rows(change.lane, change.key, *record) : std::vector<row>{};
  };
  const bool same_entries = change.before && change.after && change.before->next == change.after->next &&
                            change.before->result_keys == change.after->result_keys &&
                            !is_dormant(*change.before) && !is_dormant(*change.after);
  if (!same_entries) append_difference(out, entries(change.before), entries(change.after));
  if (change.after)
    out.push_back(
        row_of(table::lineages, key_of(change.lane, change.key), lineage_row{change.key, *change.after}));
  else
    out.push_back({table::lineages, key_of(change.lane, change.key), std::nullopt});

  for (const item_change& each : change.items) append_item(out, each);
  append_bodies(out, change);
  for (const std::string& legacy_key : change.imported)
    out.push_back(bare_row(table::imported, key_of(change.lane, legacy_key)));
  for (const handover& each : change.handovers) append_rows(out, each);
  if (change.alias) append_rows(out, alias_addition{change.lane, change.key, *change.alias});
}

void append_rows(std::vector<row>& out, const alias_addition& change) {
  out.push_back(
      row_of(table::deliveries, delivery_key(change.alias.delivery_id, {}, change.lane), change.record()));
  out.push_back(row_of(table::aliases, alias_key(change.lane, change.alias), change.alias));
}

void append_rows(std::vector<row>& out, const import_move& change) {
  out.push_back({table::imported, key_of(change.from) + change.stored_key, std::nullopt});
  out.push_back(bare_row(table::imported, key_of(change.to) + change.stored_key));
}

void append_rows(std::vector<row>& out, const output_change& change) {
  std::string key = key_of(change.item, change.run);
  std::string value = pack_output(change.text, key);
  out.push_back({table::outputs, std::move(key), std::move(value)});
}

void append_rows(std::vector<row>& out, const note_change& change) {
  out.push_back(row_of(table::notes, key_of(change.name), change.text));
}

void append_rows(std::vector<row>& out, const limit_change& change) {
  std::string key = key_of(change.lane);
  if (change.set.group) append_part(key, std::string_view{*change.set.group});
  if (change.set.record == limit_record{})
    out.push_back({table::limits, std::move(key), std::nullopt});
  else
    out.push_back(row_of(table::limits, std::move(key), change.set));
}

void append_rows(std::vector<row>& out, const handover& owed) {
  out.push_back(row_of(table::handovers, handover_key(owed.id), owed));
}

void append_rows(std::vector<row>& out, const handover_removal& change) {
  out.push_back({table::handovers, handover_key(change.id), std::nullopt});
}

void append_rows(std::vector<row>& out, const repository_name& known) {
  out.push_back(row_of(table::repositories, repository_key(known.seen), known));
}

void append_rows(std::vector<row>& out, const repository_removal& change) {
  out.push_back({table::repositories, repository_key(change.seen), std::nullopt});
}

void append_rows(std::vector<row>& out, const chart_hour& hour) {
  out.push_back(row_of(table::charts, key_of(hour.lane, hour.start), hour));
  if (hour.steps.empty()) out.back().value.reset();
}

void append_rows(std::vector<row>& out, const ignored_webhook& trace) {
  out.push_back(row_of(table::ignored, key_of(trace.order), trace));
}

void append_rows(std::vector<row>& out, const ignored_removal& change) {
  out.push_back({table::ignored, key_of(change.order), std::nullopt});
}

void append_rows(std::vector<row>& out, const alias_removal& change) {
  out.push_back({table::deliveries, delivery_key(change.alias.delivery_id, {}, change.lane), std::nullopt});
  out.push_back({table::aliases, alias_key(change.lane, change.alias), std::nullopt});
}

}  // namespace headway::store
