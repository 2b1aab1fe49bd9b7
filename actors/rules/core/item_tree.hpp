#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <vector>

#include "store/model/item.hpp"

namespace headway::rules {

/// The kinds of item that the rules look for.
// clang-format off
BOOST_DEFINE_ENUM_CLASS(trait,
  any,
  live,
  finished,
  waiting,
  leased,
  barrier,       // A waiting barrier.
  supersedable,  // Waiting and replaceable.
  contender,     // Waiting, and replaceable or closing.
  coverer,       // Replaceable or closing, and its work will run, is running or has run.
  ordered,       // Replaceable or closing.
  started,       // Replaceable or closing, and it has been handed out.
  proven,        // Replaceable, closing or a publication, and it has been completed.
  unproven)      // Finished, and not proven.
// clang-format on

[[nodiscard]] bool has_trait(const item& x, trait which);

using sort_key = std::array<std::int64_t, 4>;

inline constexpr std::int64_t least = std::numeric_limits<std::int64_t>::min();
inline constexpr std::int64_t greatest = std::numeric_limits<std::int64_t>::max();

/// The items with a trait whose keys lie in a range, both ends included.
struct selection {
  trait with = trait::any;
  sort_key from{least, least, least, least};
  sort_key to{greatest, greatest, greatest, greatest};
  serial arrived_before = greatest;
};

using item_test = std::function<bool(const item_ptr&)>;

/// A sorted set of items, which copies in constant time because copies share their nodes. So a
/// decision can work on a copy of a lineage of any size, and leave the original as it was.
///
/// It is a treap whose nodes know, for each trait, the earliest arrival below them. That lets a
/// search skip what it does not select: it takes logarithmic time for each item that it finds.
class item_tree {
public:
  /// The key must be new.
  void insert(const sort_key& key, item_ptr member);
  void erase(const sort_key& key);

  /// Visits in the order of keys, until `visit` returns false.
  void each(const selection& among, const item_test& visit) const;
  void each_from_last(const selection& among, const item_test& visit) const;

  /// Null if nothing is selected.
  [[nodiscard]] item_ptr first(const selection& among) const;
  [[nodiscard]] item_ptr first(const selection& among, const item_test& that) const;
  [[nodiscard]] item_ptr last(const selection& among) const;

  [[nodiscard]] std::vector<item_ptr> lowest(const selection& among, std::size_t limit) const;
  [[nodiscard]] std::vector<item_ptr> highest(const selection& among, std::size_t limit) const;

  struct node;

private:
  std::shared_ptr<const node> root_;
};

}  // namespace headway::rules
