// Listing: the most selective index proposes ids, and the items themselves are then filtered.
#include <algorithm>
#include <functional>
#include <ranges>

#include "store/format/keys.hpp"
#include "store/format/lenient.hpp"
#include "store/view.hpp"

namespace headway::store {
namespace {

/// The most entries read at once from an index that is not in the order of ids.
constexpr std::size_t max_unordered_entries = 10'000;

/// A page that the filter thins out goes back for more ids, ever more at once, until it has seen this many.
constexpr std::size_t max_items_seen = 20'000;
constexpr std::size_t max_items_per_round = 4000;

/// `prefix` is all of an index's key but the id.
key_range newest_under(const std::string& prefix, std::optional<item_id> before, std::size_t limit) {
  key_range range = under(prefix, limit);
  if (before) range.to = prefix + key_of(*before);
  range.descending = true;
  return range;
}

bool matches(const item& x, const item_filter& filter) {
  return !x.removed && (!filter.lanes || std::ranges::count(*filter.lanes, x.lane) > 0) &&
         (!filter.key || x.key == filter.key) && (!filter.state || x.state == filter.state) &&
         (!filter.head_prefix || x.facts.head.starts_with(*filter.head_prefix) ||
          same_commit(x.facts.head, *filter.head_prefix)) &&
         (!filter.also || filter.also(x));
}

/// The ranges of `by_lineage` or `by_state` that hold what the filter asks for in a lane.
std::vector<std::string> prefixes_in(const lane_name& lane, const item_filter& filter) {
  if (filter.key) return {key_of(lane, *filter.key, true), key_of(lane, *filter.key, false)};
  std::vector<std::string> prefixes;
  for (const auto& [state, name] : enumerators<item_state>)
    if (!filter.state || filter.state == state) prefixes.push_back(key_of(lane, state));
  return prefixes;
}

void keep_newest(std::vector<item_id>& ids, const item_filter& filter, std::size_t limit) {
  std::erase_if(ids, [&](item_id id) { return filter.before && id >= *filter.before; });
  std::ranges::sort(ids, std::greater{});
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
  ids.resize(std::min(ids.size(), limit));
}

/// The newest may be anywhere among the heads that match, so all their entries are read, a part at a time.
void add_newest_by_head(snapshot& rows, std::string prefix, const item_filter& filter, std::size_t limit,
                        std::vector<item_id>& ids) {
  for (key_range rest = under(std::move(prefix), max_unordered_entries);;) {
    const std::vector<entry> found = rows.scan(table::by_head, rest);
    for (const entry& each : found) ids.push_back(id_ending(each.key));
    keep_newest(ids, filter, limit);
    if (found.size() < rest.limit) return;
    rest.from = found.back().key + '\0';
  }
}

}  // namespace

std::vector<item_id> view::candidates(const item_filter& filter, std::size_t limit) {
  std::vector<item_id> ids;
  if (filter.delivery_id) {
    for (entry& each :
         snapshot_->scan(table::deliveries, under(key_of(*filter.delivery_id), max_unordered_entries)))
      if (const auto known = decode_if_sound<delivery_record>(each.key, std::move(each.value)))
        ids.push_back(known->item);
  } else if (filter.head_prefix && !filter.key) {
    add_newest_by_head(*snapshot_, filter.head_prefix->substr(0, searchable::max_size), filter, limit, ids);
    for (const std::string_view shorter : spellings_of_head(*filter.head_prefix) | std::views::drop(1))
      add_newest_by_head(*snapshot_, key_of(searchable{shorter}), filter, limit, ids);
  } else {
    std::vector<lane_name> names = filter.lanes.value_or(std::vector<lane_name>{});
    if (!filter.lanes)
      for (const auto& [name, record] : lanes()) names.push_back(name);
    const table index = filter.key ? table::by_lineage : table::by_state;
    for (const lane_name& lane : names)
      for (const std::string& prefix : prefixes_in(lane, filter))
        std::ranges::copy(ids_in(index, newest_under(prefix, filter.before, limit)), std::back_inserter(ids));
  }
  keep_newest(ids, filter, limit);
  return ids;
}

item_page view::list(const item_filter& filter) {
  item_page page;
  item_filter rest = filter;
  // One more than fits tells whether another page follows.
  std::size_t wanted = filter.limit + 1;
  for (std::size_t seen = 0; seen < max_items_seen; wanted = std::min(4 * wanted, max_items_per_round)) {
    const std::vector<item_id> ids = candidates(rest, wanted);
    for (item_ptr& found : items(ids)) {
      if (!matches(*found, filter)) continue;
      if (page.items.size() == filter.limit) {
        page.next = page.items.back()->id;
        return page;
      }
      page.items.push_back(std::move(found));
    }
    if (ids.size() < wanted) return page;
    seen += ids.size();
    rest.before = ids.back();
  }
  page.next = rest.before;
  return page;
}

}  // namespace headway::store
