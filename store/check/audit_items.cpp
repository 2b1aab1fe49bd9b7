// Each index entry has its item, and each item its entries.
#include <algorithm>

#include <fmt/core.h>

#include "store/check/auditor.hpp"
#include "store/format/keys.hpp"
#include "store/format/rows.hpp"

namespace headway::store {
namespace {

constexpr std::array item_indexes{table::deliveries, table::by_state, table::by_lineage, table::by_head,
                                  table::by_tuple,   table::by_lease, table::by_end};

/// For any other item, only its index entry says whether it is in its lineage's mark.
bool is_always_held(const item& x) {
  return x.live() || x.removed;
}

bool has_entry(const item& x, table index, const entry& stored) {
  const auto among = [&](bool held) {
    return std::ranges::any_of(index_rows(x, held), [&](const row& each) {
      return each.in == index && each.key == stored.key && each.value == stored.value;
    });
  };
  return among(true) || (!is_always_held(x) && among(false));
}

/// Nothing for the delivery id of an alias, which may outlast its item.
std::optional<item_id> owner_of(table index, const entry& stored) {
  if (index != table::deliveries) return id_ending(stored.key);
  const auto delivery = decode<delivery_record>(stored.key, stored.value);
  return delivery.alias ? std::nullopt : std::optional{delivery.item};
}

/// A lost item's delivery id is what an operator needs to have it sent again.
std::string describe_entry(table index, std::string_view key) {
  return index == table::deliveries ? "delivery " + take_text(key)
                                    : fmt::format("an entry of {}", name_of(index));
}

void audit_entries(const auditor& on, table index, std::span<const entry> batch) {
  std::vector<const entry*> owned;
  std::vector<std::string> owners;
  for (const entry& each : batch)
    if (const auto id = owner_of(index, each)) {
      owned.push_back(&each);
      owners.push_back(key_of(*id));
    }
  const auto items = on.records<item>(table::items, owners);
  for (std::size_t n = 0; n < items.size(); ++n)
    if (!items[n] || !has_entry(*items[n], index, *owned[n]))
      on.stray(index, owned[n]->key,
               fmt::format("{} leads to item {}, which {}", describe_entry(index, owned[n]->key),
                           to_string(id_ending(owners[n])), items[n] ? "does not match it" : "is lost"));
}

void audit_some_items(const auditor& on, std::span<const entry> batch) {
  std::vector<item> items;
  std::vector<std::string> either_entry;
  for (const entry& each : batch)
    if (auto x = readable<item>(each.key, each.value)) {
      for (const bool held : {true, false}) either_entry.push_back(key_of(x->lane, x->key, held, x->id));
      items.push_back(std::move(*x));
    }
  const auto present = on.rows.get(table::by_lineage, either_entry);

  std::vector<expected_row> expected;
  for (std::size_t n = 0; n < items.size(); ++n) {
    const item& x = items[n];
    // Where the entry is lost, too much in the mark does no harm: the next decision clears it.
    const bool held =
        is_always_held(x) || present[2 * n] || (!present[2 * n + 1] && x.state != item_state::superseded);
    const std::string owner = describe(x);
    for (row& each : index_rows(x, held)) expected.push_back({std::move(each), owner});
    // A later step fills the record in.
    const lineage_record blank{.stamp = 1, .active_at = x.changed_at};
    expected.push_back({row_of(table::lineages, key_of(x.lane, x.key), lineage_row{x.key, blank}),
                        "the lineage of " + owner});
  }
  on.expect(std::move(expected));
}

}  // namespace

void audit_item_entries(const auditor& on) {
  for (const table index : item_indexes)
    on.each_batch(index, [&](std::span<const entry> batch) { audit_entries(on, index, batch); });
}

void audit_items_are_indexed(const auditor& on) {
  on.each_batch(table::items, [&](std::span<const entry> batch) { audit_some_items(on, batch); });
}

void audit_aliases(const auditor& on) {
  on.each_record<delivery_alias>(table::aliases, [&](std::string_view key, const delivery_alias& alias) {
    std::string_view rest = key;
    const std::string delivery = delivery_key(alias.delivery_id, {}, {take_text(rest)});
    // If it is sent again, its tuple still keeps it from being published twice.
    if (!on.rows.get(table::deliveries, {&delivery, 1}).front())
      on.stray(table::aliases, key, fmt::format("delivery {} is missing from deliveries", alias.delivery_id));
  });
}

}  // namespace headway::store
