#include "store/format/format_1.hpp"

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

}  // namespace headway::store
