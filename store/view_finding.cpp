// Finding lineages by their keys, without reading their items.
#include "store/format/keys.hpp"
#include "store/format/lenient.hpp"
#include "store/view.hpp"

namespace headway::store {

std::vector<found_lineage> view::lineages_among(std::span<const lane_name> lanes,
                                                std::span<const lineage_key> keys) {
  std::vector<std::string> row_keys;
  for (const lane_name& lane : lanes)
    for (const lineage_key& key : keys) row_keys.push_back(key_of(lane, key));
  const auto values = snapshot_->get(table::lineages, row_keys);
  std::vector<found_lineage> found;
  for (std::size_t n = 0; n < values.size(); ++n)
    if (auto row = decode_if_sound<lineage_row>(row_keys[n], values[n]))
      found.push_back({lanes[n / keys.size()], std::move(row->first), row->second.active_at});
  return found;
}

std::vector<found_lineage> view::lineages_where(
    const std::function<bool(const lane_name&, const lineage_key&)>& wanted, std::size_t limit) {
  std::vector<found_lineage> found;
  snapshot_->walk(table::lineages, [&](std::string_view row_key, std::string_view value) {
    if (found.size() == limit) return;
    std::string_view rest = row_key;
    const lane_name lane{take_text(rest)};
    // A long key is hashed here, and only the record has it.
    if (const lineage_key key{take_text(rest)}; !key.value.empty() && !wanted(lane, key)) return;
    auto row = decode_if_sound<lineage_row>(row_key, std::string{value});
    if (row && wanted(lane, row->first))
      found.push_back({lane, std::move(row->first), row->second.active_at});
  });
  return found;
}

}  // namespace headway::store
