#include "actors/rules/coalescing/newer.hpp"

namespace headway::rules {
namespace {

std::optional<supersede_reason> only_if(bool holds, supersede_reason reason) {
  return holds ? std::optional{reason} : std::nullopt;
}

}  // namespace

std::optional<supersede_reason> recency::newer(const item& y, const item& x) {
  const item_facts& a = y.facts;
  const item_facts& b = x.facts;
  if (a.event != b.event) return std::nullopt;

  if (state_.policy().order == lane_order::arrival || (!a.version && !b.version))
    return only_if(y.arrival > x.arrival, supersede_reason::later_arrival);

  if (!a.version || !b.version || a.version->index() != b.version->index() || y.ahead != x.ahead)
    return std::nullopt;

  if (a.version != b.version) return only_if(a.version > b.version, supersede_reason::newer_version);

  if (a.role == item_role::closing || b.role == item_role::closing)
    return only_if(b.role != item_role::closing && !b.reopens, supersede_reason::closed);

  if (a.head == b.head) return only_if(y.arrival > x.arrival, supersede_reason::same_head);

  return only_if(reachable(x).contains(a.head) && !reachable(y).contains(b.head),
                 supersede_reason::commit_chain);
}

const recency::head_set& recency::reachable(const item& from) {
  const selection peers = same_version(trait::any, *state_.rank_of(from));
  if (version_ != peers.from) {
    version_ = peers.from;
    reachable_.clear();
    links_ = state_.ranked().lowest(peers, max_linked_items + 1);
    // Following only some of the links could miss the one that leads back.
    if (links_.size() > max_linked_items) links_.clear();
    std::erase_if(links_, [](const item_ptr& x) { return x->facts.before.empty() || x->facts.head.empty(); });
  }

  const auto [found, added] = reachable_.try_emplace(from.facts.head);
  head_set& heads = found->second;
  if (!added) return heads;
  for (std::vector<std::string_view> open{from.facts.head}; !open.empty();) {
    const std::string_view head = open.back();
    open.pop_back();
    for (const item_ptr& link : links_)
      if (link->facts.before == head && heads.insert(link->facts.head).second)
        open.push_back(link->facts.head);
  }
  return heads;
}

}  // namespace headway::rules
