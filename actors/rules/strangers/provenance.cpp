#include "actors/rules/strangers/provenance.hpp"

namespace headway::rules {

bool lacks_provenance(const item& x) {
  return !x.has_provenance && !x.facts.source.empty() && !x.facts.repository.empty() && !x.publishes;
}

item with_provenance(item x, const std::optional<item_facts>& read) {
  x.has_provenance = true;
  item_facts& facts = x.facts;
  if (read) {
    facts.origin = read->origin;
    facts.fork_owner = read->fork_owner;
    facts.commenter = read->commenter;
    facts.is_public = read->is_public;
    facts.repository_id = read->repository_id;
    facts.tells_state =
        read->tells_state && facts.ordered() && !facts.commenter && (read->ordered() || facts.work.empty());
  } else if (facts.number) {
    facts.origin = head_origin::untold;
    facts.is_public = true;
  }
  return x;
}

}  // namespace headway::rules
