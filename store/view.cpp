#include "store/view.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "store/base/text.hpp"
#include "store/format/body.hpp"
#include "store/format/keys.hpp"
#include "store/format/lenient.hpp"
#include "store/format/seal.hpp"

namespace headway::store {
namespace {

/// Redeliveries aside, a head has a few items. This only bounds a sender that reuses one for ever.
constexpr std::size_t max_items_per_head = 256;

/// Adds the record's name to what is wrong with it.
template <class Read>
auto reading(std::string_view what, Read read) {
  try {
    return read();
  } catch (const damaged& cause) {
    throw damaged{fmt::format("{} is damaged: {}; run headway check", what, cause.what())};
  }
}

template <class T, class Make>
auto scan_part(snapshot& rows, table in, key_range range, const std::string& from, Make make) {
  range.from = std::max(range.from, from);
  part<std::invoke_result_t<Make, std::string_view, T>> out;
  std::vector<entry> entries = rows.scan(in, range);
  if (entries.size() == range.limit) out.next = entries.back().key + '\0';
  for (entry& each : entries)
    if (auto record = decode_if_sound<T>(each.key, std::move(each.value)))
      out.found.push_back(make(each.key, std::move(*record)));
  return out;
}

template <class T>
part<T> scan_part(snapshot& rows, table in, const key_range& range, const std::string& from) {
  return scan_part<T>(rows, in, range, from, [](std::string_view, T record) { return record; });
}

key_range until(const lane_name& lane, time_point time, std::size_t limit) {
  return {.from = key_of(lane), .to = key_of(lane, time), .limit = limit};
}

}  // namespace

std::optional<std::string> view::find(table in, const std::string& key) {
  return std::move(snapshot_->get(in, {&key, 1}).front());
}

std::vector<item_id> view::ids_in(table index, const key_range& range) {
  std::vector<item_id> ids;
  for (const entry& each : snapshot_->scan(index, range)) ids.push_back(id_ending(each.key));
  return ids;
}

item_ptr view::find_item(item_id id) {
  const std::string key = key_of(id);
  const auto value = find(table::items, key);
  if (!value) return nullptr;
  item found = reading("item " + to_string(id), [&] { return decode<item>(key, *value); });
  return found.removed ? nullptr : std::make_shared<const item>(std::move(found));
}

std::optional<body> view::find_body(body_id id) {
  return find(table::bodies, key_of(id)).transform([id](const std::string& record) {
    return reading("the body", [&] { return unpack_body(record, key_of(id)); });
  });
}

output view::output_of(item_id id, const output_ref& which) {
  const std::string key = key_of(id, which.run);
  const auto record = find(table::outputs, key);
  return record && is_sealed(key, *record) ? unpack_output(*record, key) : output{};
}

std::optional<std::string> view::find_note(std::string_view name) {
  const std::string key = key_of(name);
  return decode_if_sound<std::string>(key, find(table::notes, key));
}

std::vector<repository_name> view::repository_names() {
  return scan_part<repository_name>(*snapshot_, table::repositories, {.limit = no_limit}, "").found;
}

std::vector<chart_hour> view::charts() {
  return scan_part<chart_hour>(*snapshot_, table::charts, {.limit = no_limit}, "").found;
}

std::vector<ignored_webhook> view::ignored_webhooks() {
  return scan_part<ignored_webhook>(*snapshot_, table::ignored, {.limit = no_limit}, "").found;
}

std::vector<named_limit_record> view::limits_of(const lane_name& lane) {
  return scan_part<named_limit_record>(*snapshot_, table::limits, under(key_of(lane), no_limit), "").found;
}

part<handover> view::handovers(const lane_name& to, const std::string& from, std::size_t limit) {
  return scan_part<handover>(*snapshot_, table::handovers, under(key_of(to), limit), from);
}

std::optional<std::int64_t> view::find_meta(std::string_view key) {
  return find(table::meta, std::string{key}).transform([&](const std::string& value) {
    return reading(fmt::format("the store's {}", key), [&] { return decode<std::int64_t>(key, value); });
  });
}

std::map<lane_name, lane_record> view::lanes() {
  std::map<lane_name, lane_record> found;
  for (const entry& each : snapshot_->scan(table::lanes, {.limit = no_limit}))
    found[{each.key}] =
        reading("lane " + printable(each.key), [&] { return decode<lane_record>(each.key, each.value); });
  return found;
}

std::optional<lineage_record> view::record_of(const lane_name& lane, const lineage_key& key) {
  const std::string row_key = key_of(lane, key);
  const auto row = decode_if_sound<lineage_row>(row_key, find(table::lineages, row_key));
  return row ? std::optional{row->second} : std::nullopt;
}

stored_lineage view::lineage(const lane_name& lane, const lineage_key& key, std::size_t each_end) {
  stored_lineage out;
  const std::string row_key = key_of(lane, key);
  const auto value = find(table::lineages, row_key);
  if (const auto row = decode_if_sound<lineage_row>(row_key, value)) out.record = row->second;

  // A damaged key can hide a row or make it look like another, so both tables are checked.
  key_range held = under(key_of(lane, key, true), each_end);
  std::vector<item_id> ids = ids_in(table::by_lineage, held);
  if (ids.size() == each_end) {
    held.from = key_of(lane, key, true, item_id{ids.back().value + 1});
    held.descending = true;
    std::ranges::copy(ids_in(table::by_lineage, held), std::back_inserter(ids));
    out.partial = ids.size() == 2 * each_end;
  }
  if (!value && ids.empty()) return out;
  out.held = items(ids);
  std::erase_if(out.held, [&](const item_ptr& x) { return x->lane != lane || x->key != key; });
  std::ranges::sort(out.held, {}, &item::id);
  out.held.erase(std::ranges::unique(out.held, {}, &item::id).begin(), out.held.end());

  const std::int64_t left_out = std::ssize(ids) - std::ssize(out.held);
  const std::int64_t live = std::ranges::count_if(out.held, &item::live);
  out.unreadable = static_cast<int>(out.record ? std::max(left_out, out.record->live - live) : left_out + 1);
  return out;
}

std::vector<item_id> view::ids_of(const lane_name& lane, const lineage_key& key, bool held,
                                  std::size_t limit) {
  return ids_in(table::by_lineage, under(key_of(lane, key, held), limit));
}

std::vector<item_ptr> view::items(std::span<const item_id> ids) {
  std::vector<std::string> keys;
  keys.reserve(ids.size());
  for (const item_id id : ids) keys.push_back(key_of(id));
  const auto values = snapshot_->get(table::items, keys);
  std::vector<item_ptr> found;
  for (std::size_t n = 0; n < keys.size(); ++n)
    if (auto record = decode_if_sound<item>(keys[n], values[n]))
      found.push_back(std::make_shared<const item>(std::move(*record)));
  return found;
}

std::vector<item_ptr> view::with_head(const lane_name& lane, const lineage_key& key, std::string_view head) {
  std::vector<item_id> ids;
  for (const std::string_view spelling : spellings_of_head(head)) {
    key_range newest = under(key_of(searchable{spelling}, lane, key), max_items_per_head);
    newest.descending = true;
    std::ranges::copy(ids_in(table::by_head, newest), std::back_inserter(ids));
  }
  std::vector<item_ptr> found = items(ids);
  // The index cannot lead from a shortened head to a whole one of this lineage alone.
  if (found.empty() && head.size() >= min_short_commit)
    found = list({.lanes = std::vector{lane}, .key = key, .head_prefix = std::string{head}}).items;
  std::erase_if(found, [&](const item_ptr& x) { return !same_commit(x->facts.head, head); });
  return found;
}

std::vector<item_ptr> view::of_commit(const lane_name& lane, std::string_view head) {
  constexpr std::size_t max_items_per_commit = 10'000;
  key_range newest = under(key_of(searchable{head}, lane), max_items_per_commit);
  newest.descending = true;
  std::vector<item_ptr> found = items(ids_in(table::by_head, newest));
  std::erase_if(found, [&](const item_ptr& x) { return x->head() != head; });
  return found;
}

std::vector<item_ptr> view::from_tuple(const lane_name& lane, const lineage_key& key,
                                       const review_tuple& tuple, std::size_t limit) {
  key_range range = under(key_of(lane, key), limit);
  range.from = key_of(lane, key, tuple);
  return items(ids_in(table::by_tuple, range));
}

std::vector<item_ptr> view::reported_under(const lane_name& lane, const lease_token& token) {
  return items(ids_in(table::by_lease, under(key_of(lane, token), no_limit)));
}

std::vector<item_ptr> view::leased(const lane_name& lane) {
  std::vector<item_ptr> found =
      items(ids_in(table::by_state, under(key_of(lane, item_state::processing), no_limit)));
  std::erase_if(found, [](const item_ptr& x) { return !x->lease; });
  const auto record = decode_if_sound<lane_record>(lane.value, find(table::lanes, lane.value));
  if (record && record->depth[item_state::processing] != std::ssize(found))
    report_damage(
        fmt::format("a leased item of lane {} is damaged, and its lease cannot be resumed", lane.value));
  return found;
}

std::set<std::string> view::imported_among(const lane_name& lane, std::span<const std::string> legacy_keys) {
  std::vector<std::string> keys;
  keys.reserve(legacy_keys.size());
  for (const std::string& each : legacy_keys) keys.push_back(key_of(lane, each));
  const auto values = snapshot_->get(table::imported, keys);
  std::set<std::string> known;
  for (std::size_t n = 0; n < keys.size(); ++n)
    if (values[n]) known.insert(legacy_keys[n]);
  return known;
}

std::optional<result_row> view::result_owner(const lineage_key& spelled) {
  const std::string key = key_of(spelled);
  return decode_if_sound<result_row>(key, find(table::by_result, key));
}

part<ready_row> view::ready(const lane_name& lane, const std::string& from, std::size_t limit) {
  if (!ready_is_sound_) {
    // A damaged key may lie outside its lane's range, and end a scan of that early.
    ready_is_sound_ = true;
    snapshot_->walk(table::ready, [&](std::string_view key, std::string_view value) {
      if (!is_sealed(key, value)) ready_is_sound_ = false;
    });
  }
  if (*ready_is_sound_)
    return scan_part<ready_row>(*snapshot_, table::ready, under(key_of(lane), limit), from);

  report_damage("the index of ready lineages is damaged, so the lineages themselves are read");
  part<lineage_row> all = lineages(lane, from, limit);
  part<ready_row> out{.next = std::move(all.next)};
  for (auto& [key, record] : all.found)
    if (record.next) out.found.emplace_back(std::move(key), *record.next);
  return out;
}

part<lineage_row> view::lineages(const lane_name& lane, const std::string& from, std::size_t limit) {
  return scan_part<lineage_row>(*snapshot_, table::lineages, under(key_of(lane), limit), from);
}

part<ended_item> view::ended_before(const lane_name& lane, time_point time, const std::string& from,
                                    std::size_t limit) {
  return scan_part<lineage_key>(*snapshot_, table::by_end, until(lane, time, limit), from,
                                [](std::string_view row_key, lineage_key key) {
                                  return ended_item{id_ending(row_key), std::move(key)};
                                });
}

part<lineage_key> view::dormant_before(const lane_name& lane, time_point time, const std::string& from,
                                       std::size_t limit) {
  return scan_part<lineage_key>(*snapshot_, table::dormant, until(lane, time, limit), from);
}

part<delivery_alias> view::aliases_before(const lane_name& lane, time_point time, const std::string& from,
                                          std::size_t limit) {
  return scan_part<delivery_alias>(*snapshot_, table::aliases, until(lane, time, limit), from);
}

}  // namespace headway::store
