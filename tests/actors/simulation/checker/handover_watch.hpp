#pragma once

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "actors/requests.hpp"
#include "store/view.hpp"
#include "tests/actors/simulation/checker/findings.hpp"
#include "tests/actors/simulation/checker/model.hpp"

namespace headway::sim {

/// Whether workers report a result for the item.
[[nodiscard]] inline bool has_results(const item& x) {
  return x.issued && x.facts.number;
}

/// Whether they share a key with those of the same work. Any other item's, and an outcome's, go by its id.
[[nodiscard]] inline bool takes_result_key(const item& x) {
  return has_results(x) && x.facts.ordered() && x.facts.event != "outcome";
}

/// The key of its results, by what its latest claim said.
[[nodiscard]] std::string result_key_of(const item& claimed);

/// Results and outcomes cross from lane to lane exactly once.
class handover_watch {
public:
  explicit handover_watch(findings& out) : out_{out} {}

  /// Notes what a decision owes. It goes by the items, and not by the handovers that the engine has made.
  void decided(const lineage_model& lineage, const store::lineage_change& change);
  void check_arrival(const item& added);
  /// For any item, also one whose arrival was not seen.
  void learn(const item& x);
  void report_answered(const finish_request& asked, const std::vector<member_result>& results) const;

  /// Takes the store's word for what is owed.
  void catch_up(store::view& stored);
  void drained() const;

private:
  void owe_result(const lineage_model& lineage, const item& ended);

  findings& out_;
  std::map<std::pair<item_id, review_tuple>, lease_token> results_;
  std::multiset<std::pair<std::string, std::string>> notices_;  ///< The id and the state, unless of a head.
  std::map<std::string, std::pair<item_version, std::string>> last_told_;  ///< Of each head.
};

}  // namespace headway::sim
