#include "actors/rules/core/item_tree.hpp"

#include <algorithm>
#include <utility>

#include <boost/container_hash/hash.hpp>

namespace headway::rules {

using node_ptr = std::shared_ptr<const item_tree::node>;

struct item_tree::node {
  sort_key key;
  item_ptr member;
  std::size_t priority;  ///< No less than that of its children.
  per<trait, bool> traits;
  node_ptr left;
  node_ptr right;
  per<trait, serial> earliest;  ///< Arrival of an item with the trait, here or below.
};

namespace {

using tree_node = item_tree::node;

per<trait, bool> traits_of(const item& x) {
  const bool can_cover = x.facts.ordered();
  per<trait, bool> has;
  has[trait::any] = true;
  has[trait::live] = x.live();
  has[trait::finished] = !x.live();
  has[trait::waiting] = x.waiting();
  has[trait::leased] = x.lease.has_value();
  has[trait::barrier] = x.waiting() && x.facts.role == item_role::barrier;
  has[trait::supersedable] = x.waiting() && x.facts.role == item_role::replaceable;
  has[trait::contender] = can_cover && x.waiting();
  has[trait::coverer] = can_cover && (x.waiting() || x.lease || x.ever_completed);
  has[trait::proven] = (can_cover || x.publishes) && x.ever_completed;
  has[trait::unproven] = !x.live() && !has[trait::proven];
  has[trait::ordered] = can_cover;
  has[trait::started] = can_cover && (x.issued || x.done());
  return has;
}

/// A copy of a node with other children.
node_ptr with_children(const tree_node& of, node_ptr left, node_ptr right) {
  auto made = std::make_shared<tree_node>(of.key, of.member, of.priority, of.traits, std::move(left),
                                          std::move(right));
  for (const auto& [which, name] : enumerators<trait>) {
    serial& earliest = made->earliest[which];
    earliest = of.traits[which] ? of.member->arrival : greatest;
    if (made->left) earliest = std::min(earliest, made->left->earliest[which]);
    if (made->right) earliest = std::min(earliest, made->right->earliest[which]);
  }
  return made;
}

/// The nodes before the key, and the rest.
std::pair<node_ptr, node_ptr> split(const node_ptr& tree, const sort_key& key) {
  if (!tree) return {};
  if (tree->key < key) {
    auto [before, rest] = split(tree->right, key);
    return {with_children(*tree, tree->left, std::move(before)), std::move(rest)};
  }
  auto [before, rest] = split(tree->left, key);
  return {std::move(before), with_children(*tree, std::move(rest), tree->right)};
}

node_ptr join(const node_ptr& left, const node_ptr& right) {
  if (!left || !right) return left ? left : right;
  return left->priority > right->priority ? with_children(*left, left->left, join(left->right, right))
                                          : with_children(*right, join(left, right->left), right->right);
}

node_ptr inserted(const node_ptr& tree, const tree_node& fresh) {
  if (!tree || fresh.priority > tree->priority) {
    auto [before, rest] = split(tree, fresh.key);
    return with_children(fresh, std::move(before), std::move(rest));
  }
  return fresh.key < tree->key ? with_children(*tree, inserted(tree->left, fresh), tree->right)
                               : with_children(*tree, tree->left, inserted(tree->right, fresh));
}

node_ptr erased(const node_ptr& tree, const sort_key& key) {
  if (!tree) return nullptr;
  if (key == tree->key) return join(tree->left, tree->right);
  return key < tree->key ? with_children(*tree, erased(tree->left, key), tree->right)
                         : with_children(*tree, tree->left, erased(tree->right, key));
}

enum class direction { up, down };

/// False once `visit` has asked to stop.
template <class Visit>
bool walk(const node_ptr& tree, const selection& among, direction way, const Visit& visit) {
  if (!tree || tree->earliest[among.with] >= among.arrived_before) return true;
  if (tree->key < among.from) return walk(tree->right, among, way, visit);
  if (tree->key > among.to) return walk(tree->left, among, way, visit);
  const bool selected = tree->traits[among.with] && tree->member->arrival < among.arrived_before;
  return walk(way == direction::up ? tree->left : tree->right, among, way, visit) &&
         (!selected || visit(tree->member)) &&
         walk(way == direction::up ? tree->right : tree->left, among, way, visit);
}

item_ptr find_one(const node_ptr& tree, const selection& among, direction way) {
  item_ptr found;
  walk(tree, among, way, [&](const item_ptr& x) {
    found = x;
    return false;
  });
  return found;
}

std::vector<item_ptr> find_some(const node_ptr& tree, const selection& among, direction way,
                                std::size_t limit) {
  std::vector<item_ptr> found;
  walk(tree, among, way, [&](const item_ptr& x) {
    if (found.size() < limit) found.push_back(x);
    return found.size() < limit;
  });
  return found;
}

}  // namespace

bool has_trait(const item& x, trait which) {
  return traits_of(x)[which];
}

void item_tree::insert(const sort_key& key, item_ptr member) {
  std::size_t priority = 0;
  boost::hash_combine(priority, member->id.value);
  const per<trait, bool> traits = traits_of(*member);
  root_ = inserted(root_, node{key, std::move(member), priority, traits});
}

void item_tree::erase(const sort_key& key) {
  root_ = erased(root_, key);
}

void item_tree::each(const selection& among, const item_test& visit) const {
  walk(root_, among, direction::up, visit);
}

void item_tree::each_from_last(const selection& among, const item_test& visit) const {
  walk(root_, among, direction::down, visit);
}

item_ptr item_tree::first(const selection& among, const item_test& that) const {
  item_ptr found;
  each(among, [&](const item_ptr& x) {
    if (that(x)) found = x;
    return !found;
  });
  return found;
}

item_ptr item_tree::first(const selection& among) const {
  return find_one(root_, among, direction::up);
}

item_ptr item_tree::last(const selection& among) const {
  return find_one(root_, among, direction::down);
}

std::vector<item_ptr> item_tree::lowest(const selection& among, std::size_t limit) const {
  return find_some(root_, among, direction::up, limit);
}

std::vector<item_ptr> item_tree::highest(const selection& among, std::size_t limit) const {
  return find_some(root_, among, direction::down, limit);
}

}  // namespace headway::rules
