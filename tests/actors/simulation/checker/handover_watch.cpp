#include "tests/actors/simulation/checker/handover_watch.hpp"

#include "tests/actors/simulation/checker/lanes.hpp"

namespace headway::sim {
namespace {

bool is_about_a_head(const item& x) {
  return x.facts.role == item_role::replaceable && !x.facts.head.empty();
}

bool tells_of_a_head(const item& notice) {
  return notice.key.value.contains('@');
}

}  // namespace

std::string result_key_of(const item& claimed) {
  const std::string subject = claimed.facts.ordered() ? *claimed.result_subject : to_string(claimed.id);
  return fmt::format("{}#{}{}{}", reviewed_repository, *claimed.facts.number, subject.empty() ? "" : "/",
                     subject);
}

void handover_watch::decided(const lineage_model& lineage, const store::lineage_change& change) {
  std::map<item_id, item_state> told;
  for (const store::item_change& each : change.items) {
    if (!each.moves()) continue;
    const item& x = *each.after;
    if (each.before && each.before->lease && has_results(x)) owe_result(lineage, x);
    if (lineage.policy->notices_to && !is_about_a_head(x) && (x.lease || !x.live())) told[x.id] = x.state;
  }
  for (const auto& [id, state] : told) notices_.emplace(to_string(id), name_of(state));
}

void handover_watch::owe_result(const lineage_model& lineage, const item& ended) {
  const receipt& kept = ended.receipts.back();
  out_.require(ended.result_in || !kept.singly || ended.state != item_state::completed,
               "an item completes only with its result", ended);
  if (!ended.result_in) return;
  results_[{ended.id, *ended.issued}] = kept.token;
  // After a move, the same work may go on under the key that it had in the other lane.
  const auto shared = lineage.result_keys.find(ended.result_in->key.value);
  out_.require(ended.result_in->key.value == result_key_of(ended) || lineage.has_dropped_result_keys ||
                   (shared != lineage.result_keys.end() && shared->second == origin_of(ended)),
               "a result has the key that its claim gave it", ended);
}

void handover_watch::check_arrival(const item& added) {
  if (added.facts.from_item) {
    out_.require(results_.erase({*added.facts.from_item, *added.publishes}) == 1, "a result arrives once",
                 added);
    out_.saw("a result arrived");
  } else if (added.lane.value == outcome_lane && !tells_of_a_head(added)) {
    const auto owed =
        notices_.extract({added.key.value.substr(added.key.value.find('/') + 1), added.facts.action});
    out_.require(!owed.empty(), "an outcome is told once", added);
    out_.saw("an outcome arrived");
  }
}

void handover_watch::learn(const item& x) {
  out_.require(!x.facts.from_item || x.absorbed == 0, "a result arrives once", x);
  if (x.lane.value != outcome_lane || !tells_of_a_head(x)) return;
  auto& last = last_told_[under_first_name(x.key.value)];
  last = std::max(last, {*x.facts.version, x.facts.action});
}

void handover_watch::report_answered(const finish_request& asked,
                                     const std::vector<member_result>& results) const {
  if (std::ranges::none_of(asked.reports, [](const member_report& x) { return x.result.has_value(); }))
    return;
  for (const auto& [of, token] : results_)
    for (const member_result& each : results)
      out_.require(token != asked.token || !each.state || each.id != to_string(of.first),
                   "a result is in its lane before its report is answered", each.id);
}

void handover_watch::catch_up(store::view& stored) {
  results_.clear();
  notices_.clear();
  for (const auto& [lane, record] : stored.lanes()) {
    const std::vector<handover> owed = stored.handovers(lane, "", store::no_limit).found;
    for (const auto& [id, result, about] : owed)
      if (result)
        results_[{about.id, *about.issued}] = {};
      else if (!is_about_a_head(about))
        notices_.emplace(to_string(about.id), name_of(about.state));
  }
}

void handover_watch::drained() const {
  for (const auto& [of, token] : results_) out_.require(false, "no result is lost", to_string(of.first));
  for (const auto& [id, state] : notices_) out_.require(false, "no outcome is lost", id);
  for (const auto& [key, last] : last_told_)
    out_.require(last.second != name_of(item_state::processing), "each head gets a final outcome", key);
}

}  // namespace headway::sim
