#include "store/format/earlier.hpp"

namespace headway::store {

void infer_added_facts(item& x) {
  item_facts& facts = x.facts;
  if (facts.push || facts.repository.empty() || facts.head.empty()) return;
  const std::string name = facts.event + '.' + facts.action;
  const std::size_t ref = x.key.value.find("@refs/heads/");
  facts.on_branch = (name == "push." || name == "repo.push") && ref != std::string::npos;
  facts.time_lags = name == "pull_request.synchronized";
  facts.push = facts.on_branch || facts.time_lags || name == "pull_request.synchronize" ||
               name == "pullrequest.updated" || (name == "merge_request.update" && !facts.before.empty());
  if (!facts.on_branch) return;
  facts.ref = x.key.value.substr(ref + 1);
  facts.reopens = facts.before.empty();
}

bool read_earlier_layout(decoder& in, lane_record& lane) {
  // It began with the lane's kind, where the number of states now stands.
  std::size_t first = 0;
  decoder{in}(first);
  if (first >= states_in_format_2) return false;
  in(lane.kind, lane.paused);
  for (std::int64_t& each : std::span{lane.depth.values}.first(states_in_format_2)) in(each);
  for (std::int64_t& each : std::span{lane.totals.values}.first(totals_in_format_2)) in(each);
  for (std::int64_t& each : std::span{lane.undone.values}.first(states_in_format_2)) in.added(each);
  return true;
}

}  // namespace headway::store
