#include "actors/rules/core/scale.hpp"

#include <boost/container_hash/hash.hpp>

#include "store/base/overloaded.hpp"

namespace headway::rules {
namespace {

/// A scale is a hash of the work, whose lowest bits are the kind of version and this.
constexpr std::int64_t closed_bit = 4;
constexpr std::int64_t scale_bits = 7;
constexpr std::int64_t barrier_work = 0;
static_assert(first_work[0] == (barrier_work | scale_bits) + 1);

sort_key rank_on(std::int64_t scales, const item& x, lane_order order) {
  const version_kind kind = kind_of_version(x, order);
  const std::int64_t scale = scales | std::to_underlying(kind);
  if (kind == version_kind::none) return {scale, x.arrival, 0, x.arrival};
  return std::visit(
      overloaded{[&](timestamp time) { return sort_key{scale, time.seconds, time.nanos, x.arrival}; },
                 [&](std::int64_t number) { return sort_key{scale, number, 0, x.arrival}; }},
      *x.facts.version);
}

}  // namespace

version_kind kind_of_version(const item& x, lane_order order) {
  if (!x.facts.version || order == lane_order::arrival) return version_kind::none;
  if (!std::holds_alternative<timestamp>(*x.facts.version)) return version_kind::integer;
  return x.ahead ? version_kind::time_ahead : version_kind::time;
}

sort_key rank_in_work(const item& x, lane_order order) {
  const auto work = static_cast<std::int64_t>(boost::hash_value(x.facts.work_name()) >> 8U) + 1;
  return rank_on(work * (scale_bits + 1) | (is_update_of_closed(x) ? closed_bit : 0), x, order);
}

sort_key rank_among_barriers(const item& x, lane_order order) {
  return rank_on(barrier_work, x, order);
}

sort_key in_work_of(const sort_key& other, sort_key rank) {
  rank[0] = (other[0] & ~scale_bits) | (rank[0] & scale_bits);
  return rank;
}

selection same_work(trait with, const sort_key& rank) {
  return {with,
          {rank[0] & ~scale_bits, least, least, least},
          {rank[0] | scale_bits, greatest, greatest, greatest}};
}

selection same_scale(trait with, const sort_key& rank) {
  return {with, {rank[0], least, least, least}, {rank[0], greatest, greatest, greatest}};
}

selection same_version(trait with, const sort_key& rank) {
  return {with, {rank[0], rank[1], rank[2], least}, {rank[0], rank[1], rank[2], greatest}};
}

void each_scale(const item_tree& ranked, selection among, lane_order order,
                const std::function<bool(const selection& scale, const item& lowest)>& visit) {
  while (const item_ptr x = ranked.first(among)) {
    const bool barrier = x->facts.role == item_role::barrier;
    const selection scale =
        same_scale(among.with, barrier ? rank_among_barriers(*x, order) : rank_in_work(*x, order));
    if (!visit(scale, *x)) return;
    among.from = scale.to;
  }
}

}  // namespace headway::rules
