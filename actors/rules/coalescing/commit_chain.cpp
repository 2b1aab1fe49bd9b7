#include "actors/rules/coalescing/commit_chain.hpp"

#include <algorithm>
#include <functional>

namespace headway::rules {
namespace {

/// A commit that is quick to compare. Zeros, which are empty here, match nothing.
struct chain_link {
  explicit chain_link(std::string_view commit)
      : text{commit}, start{std::hash<std::string_view>{}(commit.substr(0, min_short_commit))} {}

  bool operator==(const chain_link& other) const {
    return start == other.start && !text.empty() && same_commit(text, other.text);
  }

  std::string_view text;
  std::size_t start;
};

}  // namespace

commit_chain::commit_chain(std::vector<item_ptr> pushes)
    : pushes_{std::move(pushes)}, follows_(pushes_.size()) {
  std::vector<chain_link> heads;
  std::vector<chain_link> befores;
  for (const item_ptr& x : pushes_) {
    heads.emplace_back(x->facts.head);
    befores.emplace_back(x->facts.before);
  }
  bool made_or_deleted = false;
  for (std::size_t y = 0; y < pushes_.size(); ++y) {
    const item_facts& facts = pushes_[y]->facts;
    bool follows_all = !facts.on_branch || (facts.reopens ? made_or_deleted : facts.before.empty());
    made_or_deleted = made_or_deleted || facts.reopens || facts.head.empty();
    for (std::size_t x = 0; x < pushes_.size(); ++x) {
      if (befores[y] == heads[x]) follows_[y].set(x);
      if (x < y && heads[y] == heads[x] && !same_commit(befores[y].text, befores[x].text)) follows_all = true;
    }
    if (follows_all) follows_[y] |= ~(~std::bitset<max_peers>{} << y);
    follows_all_[y] = follows_all;
  }
  for (std::size_t through = 0; through < follows_.size(); ++through)
    for (auto& each : follows_)
      if (each[through]) each |= follows_[through];
}

std::optional<supersede_reason> commit_chain::newer(const item& y, const item& x) const {
  const auto a = index_of(y);
  const auto b = index_of(x);
  if (a && b && !follows_[*a][*b]) return std::nullopt;
  if (a && b && !follows_[*b][*a])
    return *a > *b && follows_all_[*a] ? supersede_reason::later_arrival : supersede_reason::commit_chain;
  return y.arrival > x.arrival ? std::optional{supersede_reason::later_arrival} : std::nullopt;
}

std::optional<std::size_t> commit_chain::index_of(const item& x) const {
  const auto found = std::ranges::lower_bound(pushes_, x.arrival, {}, &item::arrival);
  if (found == pushes_.end() || (*found)->arrival != x.arrival) return std::nullopt;
  return found - pushes_.begin();
}

}  // namespace headway::rules
