#include "http/inspect/match_json.hpp"

#include <algorithm>

#include "actors/rules/coalescing/newer.hpp"
#include "actors/rules/orders.hpp"
#include "http/engine/item_json.hpp"
#include "http/inspect/lineage_json.hpp"
#include "http/page/status.hpp"

namespace headway::http {

boost::json::array matches_json(store::view& stored, const std::vector<match>& matches,
                                const std::vector<lane_policy>& lanes, const std::set<std::string>& taken) {
  boost::json::array out;
  for (const match& each : matches) {
    const item_ptr shown = following_its_result(stored, each.found);
    const item& x = *shown;
    boost::json::object one{{"by", name_of(each.by)}, {"item", item_json(x)}};
    const auto lane = std::ranges::find(lanes, x.lane, &lane_policy::name);
    const bool takes_ok = lane != lanes.end() && lane->replies_to;
    if (lane != lanes.end() && lane->status && rules::testimony_of(x))
      one["status"] =
          rules::describe(present_testimony(stored, status_order_for(x)).says, x.head(), takes_ok);
    if (x.result_in && std::ranges::count(lanes, x.result_in->lane, &lane_policy::name) > 0)
      if (auto result = result_json(stored, x)) one["result"] = *std::move(result);
    if (x.waiting() && taken.contains(x.facts.lock)) one["waits_for"] = "lock";
    if (x.untrusted && rules::is_waiting_fork(x, stored.lineage(x.lane, x.key, rules::max_peers).held))
      one["waits_for"] = takes_ok ? "ok" : "operator";
    out.push_back(std::move(one));
  }
  return out;
}

}  // namespace headway::http
