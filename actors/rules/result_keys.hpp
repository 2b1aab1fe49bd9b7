// Results supersede each other only if they have the same source, lane, lineage and work. So each of those
// takes a key at its first claim, and keeps it. The store lets no two lineages have one key.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "actors/rules/core/lineage_edit.hpp"

namespace headway::rules {

/// Gives a replaceable or closing item that is being claimed the subject of its result.
void fix_result_key(lineage_edit& next, item& x);

/// Adds the keys of a lineage that is moved into one of `lane`. Work that has a key on both sides goes on
/// under the moved one if this lane had to make way for that, and otherwise under this lane's.
void merge_result_keys(std::vector<result_key>& ours, const std::vector<result_key>& moved,
                       const lane_policy& lane);

/// The keys that the lineage's next claim might try to take.
[[nodiscard]] std::set<lineage_key> result_keys_wanted(const lineage& state);

/// The subject of a claimed item's result, unless its report names another. Empty for none.
[[nodiscard]] std::string subject_of(const item& claimed, const lane_policy& policy);

/// Where a result goes that is spelled like this: after a rename, to the key that the earlier results have.
[[nodiscard]] lineage_key result_key_for(const lineage_record& record, const lineage_key& spelled);

}  // namespace headway::rules
