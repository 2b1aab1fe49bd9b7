#include "store/check/audit.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "store/check/auditor.hpp"
#include "store/format/seal.hpp"
#include "store/meta.hpp"

namespace headway::store {
namespace {

constexpr std::array audit_steps{
    audit_records, audit_bodies,   audit_outputs,         audit_item_entries,         audit_items_are_indexed,
    audit_aliases, audit_lineages, audit_lineage_entries, audit_lineages_are_indexed, audit_lanes};

}  // namespace

void auditor::each_batch(table of, const std::function<void(std::span<const entry>)>& visit) const {
  if (std::ranges::count(tables_in(rows), of) == 0) return;
  progress.begin(fmt::format("checking {}", name_of(of)), rows.size_of(of));
  std::vector<entry> batch;
  rows.walk(of, [&](std::string_view key, std::string_view value) {
    progress.advance(1);
    if (is_sealed(key, value)) batch.push_back({std::string{key}, std::string{value}});
    if (batch.size() < audit_batch) return;
    visit(batch);
    batch.clear();
  });
  if (!batch.empty()) visit(batch);
}

void auditor::expect(std::vector<expected_row> expected) const {
  per<table, std::vector<expected_row>> by_table;
  for (expected_row& each : expected) by_table[each.wanted.in].push_back(std::move(each));
  for (std::vector<expected_row>& group : by_table.values) {
    if (group.empty()) continue;
    const table in = group.front().wanted.in;
    std::vector<std::string> keys(group.size());
    std::ranges::transform(group, keys.begin(), [](const expected_row& x) { return x.wanted.key; });
    const auto values = rows.get(in, keys);
    for (std::size_t n = 0; n < group.size(); ++n)
      if (!values[n])
        found({fmt::format("{} is missing from {}", group[n].owner, name_of(in)),
               {std::move(group[n].wanted)}});
  }
}

void auditor::stray(table in, std::string_view key, std::string what) const {
  found({std::move(what), {{in, std::string{key}, std::nullopt}}});
}

std::string describe(const item& x) {
  return fmt::format("item {} ({}, {} in lane {}{}{})", to_string(x.id), name_of(x.state), x.key.value,
                     x.lane.value, x.facts.delivery_id.empty() ? "" : ", delivery ", x.facts.delivery_id);
}

std::string describe(const lane_name& lane, const lineage_key& key) {
  return fmt::format("lineage {} in lane {}", key.value, lane.value);
}

void audit(snapshot& store, const finding_sink& found, meter& progress) {
  for (const auto step : audit_steps) step({store, found, progress});
}

void mend(backend& store, loader& changes, meter& progress) {
  const finding_sink apply = [&](finding fault) {
    for (row& each : fault.mend) changes.add(std::move(each));
  };
  for (const auto step : audit_steps) {
    changes.flush();
    step({*store.read(), apply, progress});
  }
}

std::int64_t serial_beyond_all() {
  return wall_time().time_since_epoch().count();
}

}  // namespace headway::store
