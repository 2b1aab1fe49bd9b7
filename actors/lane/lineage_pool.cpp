#include "actors/lane/lineage_pool.hpp"

#include <algorithm>
#include <utility>

#include <caf/actor_system.hpp>

#include "store/base/log.hpp"

namespace headway::actors {
namespace {

/// An actor with nothing in it takes about as much memory as this many items.
constexpr std::size_t items_per_actor = 3;

/// Claims go round the long lineages, so stopping the one that has waited longest stops the one that is next.
constexpr std::size_t backlog_share = 12;
constexpr duration repeated_death_within = 3 * trouble_backoff;

}  // namespace

lineage_pool::lineage_pool(lane_actor::pointer self, context_ptr shared, const lane_entry& lane)
    : self_{self}, shared_{std::move(shared)}, lane_{lane} {}

lineage_pool::~lineage_pool() {
  for (const auto& [key, each] : slots_) caf::anon_send_exit(each.actor, caf::exit_reason::user_shutdown);
}

void lineage_pool::launch(const lineage_key& key, slot& in, lineage_start start) {
  // One that is started for a request waits for it, which saves it a turn.
  const bool for_request = start == lineage_start::from_store || start == lineage_start::empty;
  in.actor = for_request ? self_->spawn<caf::monitored + caf::lazy_init>(lineage_behavior, shared_, &lane_,
                                                                         key, start)
                         : self_->spawn<caf::monitored>(lineage_behavior, shared_, &lane_, key, start);
  keys_[in.actor.id()] = &key;
}

void lineage_pool::mark_busy(slot& it) {
  it.active_at = self_->clock().now();
  if (it.idle) share_of(it.backlogged).idle.erase(*std::exchange(it.idle, std::nullopt));
}

const lineage_actor& lineage_pool::engage(const lineage_key& key, lineage_start start) {
  const auto [found, added] = slots_.try_emplace(key);
  slot& it = found->second;
  if (added) launch(found->first, it, start);
  ++it.sent;
  mark_busy(it);
  return it.actor;
}

const lineage_actor* lineage_pool::find(const lineage_key& key) const {
  const auto found = slots_.find(key);
  return found == slots_.end() ? nullptr : &found->second.actor;
}

void lineage_pool::hear(const msg::settled& said) {
  auto& [key, it] = *slots_.find(said.key);
  mark_busy(it);
  share_of(it.backlogged).items -= std::exchange(it.items, said.items);
  it.backlogged = said.items > long_lineage && said.load && said.load->waiting > 0;
  share& own = share_of(it.backlogged);
  own.items += it.items;
  it.leased = said.load && said.load->leases > 0;
  it.handled = said.handled;
  if (said.idle && it.handled == it.sent && !it.leased) it.idle = own.idle.insert(own.idle.end(), &key);
  stop_idle();
}

std::optional<lineage_pool::death> lineage_pool::replace(const caf::down_msg& down) {
  const auto known = keys_.extract(down.source.id());
  if (!known) return std::nullopt;
  const lineage_key& key = *known.mapped();
  spdlog::error("the actor of {} in lane {} died, and is restarted from the store: {}", key.value,
                lane_.policy().name.value, self_->system().render(down.reason));
  shared_->options.watcher->restarted(lane_.policy().name);
  slot& it = slots_.at(key);
  mark_busy(it);
  it.sent = it.handled = 0;
  const bool repeated = it.restarts > 0 && it.active_at - it.died_at < repeated_death_within;
  it.died_at = it.active_at;
  ++it.restarts;
  ++restarts_;
  launch(key, it, repeated ? lineage_start::after_another_death : lineage_start::after_death);
  return death{key, repeated};
}

void lineage_pool::stop_idle() {
  for (const bool backlogged : {false, true}) stop_idle(backlogged);
}

void lineage_pool::stop_idle(bool backlogged) {
  share& own = share_of(backlogged);
  const std::size_t room = shared_->options.max_resident_items * (backlogged ? backlog_share : 1);
  const steady_time now = self_->clock().now();
  while (!own.idle.empty()) {
    const auto oldest = slots_.find(*own.idle.front());
    const slot& it = oldest->second;
    const steady_time due = it.active_at + shared_->options.idle_timeout;
    // Stopping a long lineage makes room, but a busy one would then be loaded for every request.
    const bool crowded = own.items - it.items + items_per_actor * slots_.size() > room;
    if (due > now && !crowded) {
      alarm_.set(self_, due);
      break;
    }
    self_->demonitor(it.actor.address());
    self_->send_exit(it.actor, caf::exit_reason::user_shutdown);
    keys_.erase(it.actor.id());
    own.items -= it.items;
    own.idle.pop_front();
    slots_.erase(oldest);
  }
}

std::vector<lineage_vitals> lineage_pool::read(const lineage_query& query) const {
  const steady_time now = self_->clock().now();
  using ranked = std::pair<std::int64_t, const lineage_key*>;
  const auto vitals_of = [&](const slot& it) {
    return vitals{it.sent - it.handled, it.handled, it.restarts, span_between(it.active_at, now)};
  };

  std::vector<ranked> all;
  if (query.key) {
    if (slots_.contains(*query.key)) all.emplace_back(0, &*query.key);
  } else if (query.limit > 0) {
    for (const auto& [key, each] : slots_)
      all.emplace_back(-weight_of(vitals_of(each), each.items, query.sort), &key);
  }
  const auto end = all.begin() + static_cast<std::ptrdiff_t>(std::min(query.limit, all.size()));
  std::ranges::partial_sort(all, end, {}, [](const ranked& x) { return std::tie(x.first, *x.second); });

  std::vector<lineage_vitals> out;
  for (auto each = all.begin(); each != end; ++each) {
    const slot& it = slots_.at(*each->second);
    out.push_back({*each->second, vitals_of(it), it.items, it.leased});
  }
  return out;
}

}  // namespace headway::actors
