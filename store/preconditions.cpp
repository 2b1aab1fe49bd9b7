#include "store/preconditions.hpp"

#include <set>
#include <utility>
#include <vector>

#include "store/format/keys.hpp"
#include "store/format/lenient.hpp"
#include "store/format/seal.hpp"
#include "store/view.hpp"

namespace headway::store {
namespace {

template <class Visit>
void each_lineage_change(const transaction& changes, Visit visit) {
  for (const change& each : changes)
    if (const auto* found = std::get_if<lineage_change>(&each)) visit(*found);
}

/// Visits the key and the record of each delivery that a transaction claims to be the first to bring to its
/// lane, and also the key under which format 1 would have it.
template <class Visit>
void each_new_delivery(const transaction& changes, Visit visit) {
  const auto visit_alias = [&](const alias_addition& added) {
    visit(delivery_key(added.alias.delivery_id, {}, added.lane), added.record());
  };
  each_lineage_change(changes, [&](const lineage_change& change) {
    for (const item_change& each : change.items) {
      if ((each.before && !each.changes_lane()) || !each.after->holds_delivery()) continue;
      const item_facts& facts = each.after->facts;
      const delivery_record record{each.after->id, change.lane, change.key};
      visit(delivery_key(facts.delivery_id, facts.source, change.lane), record);
      if (!facts.source.empty()) visit(source_wide_delivery_key(facts.delivery_id, facts.source), record);
    }
    if (change.alias) visit_alias({change.lane, change.key, *change.alias});
  });
  for (const change& each : changes)
    if (const auto* added = std::get_if<alias_addition>(&each)) visit_alias(*added);
}

serial stamp_of(const std::optional<lineage_record>& record) {
  return record ? record->stamp : 0;
}

/// Only a failed item's body is looked at: one whose body is damaged fails when it is claimed.
bool is_readable(view& stored, item_id id) {
  const std::vector<item_ptr> found = stored.items({&id, 1});
  if (found.empty()) return false;
  const item& x = *found.front();
  if (x.state != item_state::failed || !x.payload.body) return true;
  const std::string key = key_of(*x.payload.body);
  return is_sealed(key, stored.rows().get(table::bodies, {&key, 1}).front().value_or(""));
}

}  // namespace

preconditions::preconditions(backend& store, std::span<const transaction> group) {
  std::vector<std::string> lineage_keys;
  std::vector<std::string> delivery_keys;
  std::vector<std::string> result_keys;
  for (const transaction& changes : group) {
    each_lineage_change(changes, [&](const lineage_change& change) {
      lineage_keys.push_back(key_of(change.lane, change.key));
      for (const lineage_key& each : result_keys_only_in(change.after, change.before))
        result_keys.push_back(key_of(each));
    });
    each_new_delivery(changes,
                      [&](std::string key, const auto&) { delivery_keys.push_back(std::move(key)); });
  }

  view stored{store};
  const auto lineages = stored.rows().get(table::lineages, lineage_keys);
  for (std::size_t n = 0; n < lineages.size(); ++n) {
    const auto row = decode_if_sound<lineage_row>(lineage_keys[n], lineages[n]);
    stamps_[std::move(lineage_keys[n])] = row ? row->second.stamp : 0;
  }
  const auto owners = stored.rows().get(table::by_result, result_keys);
  for (std::size_t n = 0; n < owners.size(); ++n)
    if (const auto owner = decode_if_sound<result_row>(result_keys[n], owners[n]))
      result_owners_[std::move(result_keys[n])] = key_of(owner->lane, owner->lineage);
  const auto deliveries = stored.rows().get(table::deliveries, delivery_keys);
  for (std::size_t n = 0; n < deliveries.size(); ++n) {
    // A delivery whose item cannot be read counts as new: sending it again is how it is recovered.
    auto known = decode_if_sound<delivery_record>(delivery_keys[n], deliveries[n]);
    if (known && (known->alias || is_readable(stored, known->item)))
      deliveries_.emplace(std::move(delivery_keys[n]), std::move(*known));
  }
}

std::optional<commit_result> preconditions::conflict(const transaction& changes) const {
  std::optional<commit_result> found;
  std::set<lineage_key> freed;
  each_lineage_change(changes, [&](const lineage_change& change) {
    if (found) return;
    if (stamps_.at(key_of(change.lane, change.key)) != stamp_of(change.before)) {
      found = {commit_status::conflict, "the lineage has changed since it was loaded"};
      return;
    }
    for (lineage_key& each : result_keys_only_in(change.before, change.after)) freed.insert(std::move(each));
    for (const lineage_key& each : result_keys_only_in(change.after, change.before))
      if (const auto owner = result_owners_.find(key_of(each));
          owner != result_owners_.end() && owner->second != key_of(change.lane, change.key) &&
          !freed.contains(each))
        found = {commit_status::conflict, "another lineage has the key of its results"};
  });
  each_new_delivery(changes, [&](const std::string& key, const delivery_record& brought) {
    if (const auto known = deliveries_.find(key);
        !found && known != deliveries_.end() && known->second.lane == brought.lane)
      found = {commit_status::conflict, "the delivery id is known", known->second};
  });
  return found;
}

void preconditions::accept(const transaction& changes) {
  each_lineage_change(changes, [&](const lineage_change& change) {
    stamps_[key_of(change.lane, change.key)] = stamp_of(change.after);
    for (const lineage_key& each : result_keys_only_in(change.before, change.after))
      result_owners_.erase(key_of(each));
    for (const lineage_key& each : result_keys_only_in(change.after, change.before))
      result_owners_[key_of(each)] = key_of(change.lane, change.key);
  });
  each_new_delivery(changes, [&](std::string key, delivery_record record) {
    deliveries_.emplace(std::move(key), std::move(record));
  });
}

}  // namespace headway::store
