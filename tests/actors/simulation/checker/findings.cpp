#include "tests/actors/simulation/checker/findings.hpp"

namespace headway::sim {

std::string describe(const item& x) {
  std::string text = fmt::format("item {} of {} in {}, {}{}", x.id.value, x.key.value, x.lane.value,
                                 name_of(x.state), x.removed ? " and removed" : "");
  if (x.publishes)
    text += fmt::format(", tuple {}.{}", x.publishes->lease_revision, x.publishes->claim_generation);
  else
    text += fmt::format(", {} {} {}>{}", name_of(x.facts.role), x.facts.delivery_id, x.facts.before,
                        x.facts.head);
  if (x.lease) text += ", under " + x.lease->token.value;
  if (x.superseded_by) text += ", by " + to_string(*x.superseded_by);
  return text;
}

}  // namespace headway::sim
