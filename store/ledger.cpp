#include "store/ledger.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "store/base/overloaded.hpp"
#include "store/base/text.hpp"
#include "store/format/records.hpp"
#include "store/format/rows.hpp"
#include "store/meta.hpp"
#include "store/preconditions.hpp"
#include "store/upgrade.hpp"
#include "store/view.hpp"

namespace headway::store {
namespace {

/// Roughly what an item's record and index entries take.
constexpr std::size_t item_overhead = 1024;
/// Roughly what they grow by when it is claimed and finished, split pages included.
constexpr std::size_t item_growth = 640;
constexpr std::size_t usual_rows_per_decision = 10;

row lane_row(const lane_name& name, const lane_record& record) {
  return row_of(table::lanes, name.value, record);
}

/// How much new work a transaction brings. What follows from work that was let in is none: its claim, its
/// report, its result and the notices of it. Otherwise a full store could not drain.
std::size_t new_work_in(const transaction& changes) {
  if (!changes.empty() && std::holds_alternative<handover_removal>(changes.back())) return 0;
  std::size_t bytes = 0;
  for (const change& each : changes)
    if (const auto* decided = std::get_if<lineage_change>(&each)) {
      if (decided->brings_result) continue;
      for (const auto& [id, body] : decided->bodies) bytes += body.record->size();
      bytes += item_overhead * std::ranges::count(decided->items, nullptr, &item_change::before);
      if (decided->alias) bytes += item_overhead;
    }
  return bytes;
}

/// `record_of` gives a lane's record, to change.
void count(const auto& record_of, const lineage_change& change) {
  lane_record& lane = record_of(change.lane);
  for (const auto& [which, name] : enumerators<total>) lane.totals[which] += change.totals[which];
  for (const item_change& each : change.items) {
    if (each.after && !each.after->removed) ++lane.depth[each.after->state];
    if (!each.before || each.before->removed) continue;
    const item_state was = each.before->state;
    lane_record& origin = each.changes_lane() ? record_of(each.before->lane) : lane;
    --origin.depth[was];
    if (each.before->live()) continue;
    if (each.moves() || each.changes_lane()) ++origin.undone[was];
    if (each.changes_lane()) --lane.undone[was];
  }
}

commit_result no_room(backend& store, const std::map<lane_name, lane_record>& lanes) {
  const usage space = store.space();
  return {commit_status::refused,
          fmt::format(
              "the store has no room: its work takes {}, and it takes new work up to {} if the disk allows; "
              "free disk space, raise max_store or shorten retention",
              format_size(space.used + room_promised(lanes)), format_size(space.limit))};
}

serial last_serial(backend& store) {
  prepare(store);
  return *view{store}.find_meta(sequence_key);
}

}  // namespace

std::size_t room_promised(const std::map<lane_name, lane_record>& lanes) {
  std::int64_t unclaimed = 0;
  for (const auto& [name, lane] : lanes)
    for (const item_state each : {item_state::pending, item_state::retryable, item_state::parked})
      unclaimed += lane.depth[each];
  return item_growth * static_cast<std::size_t>(std::max<std::int64_t>(unclaimed, 0));
}

void expect_kind(const lane_name& name, const lane_record& stored, lane_kind kind, bool if_unused) {
  if (stored.kind == kind) return;
  if (stored.totals != lane_record{}.totals || stored.depth != lane_record{}.depth)
    throw failure{
        fmt::format("lane {} has held {} work, so it cannot become a {} lane; give the new lane another name",
                    name.value, name_of(stored.kind), name_of(kind))};
  if (!if_unused)
    throw failure{fmt::format(
        "lane {} is in use as a {} lane, so it cannot become a {} lane; give the new lane another name",
        name.value, name_of(stored.kind), name_of(kind))};
}

ledger::ledger(backend& store, const std::map<lane_name, lane_kind>& lanes)
    : store_{store}, serials_{last_serial(store)}, lanes_{view{store}.lanes()} {
  std::vector<row> rows;
  for (const auto& [name, kind] : lanes) {
    const auto [stored, added] = lanes_.try_emplace(name);
    lane_record& lane = stored->second;
    if (!added && lane.kind == kind) continue;
    expect_kind(name, lane, kind);
    lane.kind = kind;
    rows.push_back(lane_row(name, lane));
  }
  if (!rows.empty() && !store_.write(rows)) throw failure{no_room(store_, lanes_).detail};
}

std::vector<commit_result> ledger::commit(std::span<const transaction> group) {
  try {
    if (auto results = try_commit(group)) return std::move(*results);
    if (group.size() == 1) return {no_room(store_, lanes_)};
  } catch (const failure& cause) {
    return {group.size(), {commit_status::unknown, cause.what()}};
  }
  // The group is too large as a whole. Its halves are tried apart, so that whatever fits is written.
  const std::size_t half = group.size() / 2;
  std::vector<commit_result> results = commit(group.first(half));
  if (results.back().status == commit_status::unknown)
    results.resize(group.size(), commit_result{results.back()});
  else
    std::ranges::move(commit(group.subspan(half)), std::back_inserter(results));
  return results;
}

std::optional<std::vector<commit_result>> ledger::try_commit(std::span<const transaction> group) {
  preconditions expected{store_, group};
  std::vector<commit_result> results;
  std::vector<row> rows;
  rows.reserve(usual_rows_per_decision * group.size());
  std::map<lane_name, lane_record> touched;
  const auto lane = [&](const lane_name& name) -> lane_record& {
    return touched.try_emplace(name, lanes_[name]).first->second;
  };

  std::size_t new_work = 0;
  std::vector<row> outputs;
  for (const transaction& changes : group) {
    if (auto conflict = expected.conflict(changes)) {
      results.push_back(std::move(*conflict));
      continue;
    }
    new_work += new_work_in(changes);
    expected.accept(changes);
    results.emplace_back();
    for (const change& each : changes)
      std::visit(overloaded{[&](const lineage_change& decided) {
                              append_rows(rows, decided);
                              if (decided.printed) append_rows(outputs, *decided.printed);
                              count(lane, decided);
                            },
                            [&](const lane_change& added) { lane(added.lane).kind = added.kind; },
                            [&](const pause_change& pause) { lane(pause.lane).paused = pause.paused; },
                            [&](const auto& other) { append_rows(rows, other); }},
                 each);
  }
  if (rows.empty() && touched.empty()) return results;
  if (new_work > 0 && !store_.has_room_for(new_work, room_promised(lanes_))) return std::nullopt;

  std::size_t printed = 0;
  for (const row& each : outputs) printed += each.value->size();
  if (printed > 0 && store_.has_room_for(new_work + printed, room_promised(lanes_)))
    std::ranges::move(outputs, std::back_inserter(rows));
  for (const auto& [name, record] : touched) rows.push_back(lane_row(name, record));
  rows.push_back(meta_row(sequence_key, serials_.last()));
  normalise(rows);
  if (!store_.write(rows)) return std::nullopt;
  for (const auto& [name, record] : touched) lanes_[name] = record;
  return results;
}

}  // namespace headway::store
