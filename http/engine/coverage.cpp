#include "http/engine/coverage.hpp"

#include <utility>

namespace headway::http {

task<result<rules::head_coverage>> coverage_of(const async_engine& api, const lane_policy& lane,
                                               lineage_key key, std::string head) {
  return api.read([&lane, key = std::move(key), head = std::move(head)](store::view& stored) {
    const std::vector<item_ptr> found = stored.with_head(lane.name, key, head);
    rules::head_coverage out;
    if (!found.empty()) out = rules::coverage_of({lane, key, stored.lineage(lane.name, key)}, found);
    const auto record = stored.record_of(lane.name, key);
    out.ignored = record && std::ranges::count(record->ignored_heads, head) > 0;
    return out;
  });
}

}  // namespace headway::http
