#include "actors/supervisor/actor.hpp"

#include <algorithm>
#include <functional>
#include <random>
#include <ranges>
#include <utility>

#include "actors/rules/backoff.hpp"
#include "actors/runtime/fatal.hpp"
#include "actors/supervisor/lease_table.hpp"
#include "actors/supervisor/reports.hpp"
#include "store/base/log.hpp"

namespace headway::actors {
namespace {

/// When thousands of heartbeats wait, those whose time is up are answered in batches, to wake fewer threads.
constexpr std::chrono::microseconds sweep_pause_per_wait{4};
constexpr duration max_sweep_pause{50};

claim_identity identity_of(const claim_request& claim) {
  return {claim.lane, claim.worker, claim.claim_id};
}

bool is_cancelled(const lease::member& of) {
  return of.item->cancelled();
}

bool is_ending(const lease::member& of) {
  return of.item->ending != lease_ending::none;
}

std::vector<item_id> members_where(const lease& held, auto test) {
  std::vector<item_id> ids;
  for (const lease::member& each : held.members | std::views::values)
    if (std::invoke(test, each)) ids.push_back(each.item->id);
  return ids;
}

class supervisor {
public:
  supervisor(supervisor_actor::pointer self, context_ptr shared, const std::vector<msg::leased_item>& resumed)
      : self_{self},
        shared_{std::move(shared)},
        activity_{self},
        luck_{shared_->options.jitter_seed.value_or(std::random_device{}())} {
    for (const msg::leased_item& each : resumed) {
      lease& held = enter(each.item, each.item->lease->period);
      held.update(each);
      // A write's worker was inside the server, and has ended with it.
      if (each.item->ending == lease_ending::expired || shared_->policy_of(held.lane)->writes_to_forge)
        book_.set_deadline(held, now());
    }
    set_alarm();
  }

  template <class Message>
  void receive(Message& message) {
    activity_.count();
    expire_overdue();
    handle(message);
    set_alarm();
  }

  msg::lock_answer reserve(const msg::reserve_lock& asked) {
    activity_.count();
    return {locks_.reserve(asked.lock, asked.lane, asked.place)};
  }

  supervisor_reading read(const lease_query& query) {
    supervisor_reading out{
        .actor = activity_.read(), .lock = locks_.read(query.lock), .locked_out = locks_.locked_out()};
    for (const auto& [deadline, id] : book_.by_deadline()) {
      if (query.lanes && std::ranges::count(*query.lanes, id.first) == 0) continue;
      if (++out.lease_count > query.limit) continue;
      const lease& it = *book_.find(id);
      out.leases.push_back({it.lane, it.expired() ? duration{} : until(deadline), until(it.limit),
                            it.expired(), it.items(), members_where(it, &lease::member::stale)});
    }
    return out;
  }

private:
  /// A claim that is with its lane, and the repetitions of it that wait to see how it ends.
  struct claim_under_way {
    std::stop_source give_up;
    std::vector<msg::claim> repeats;
  };

  void handle(msg::claim& claim) {
    if (!claim.asked.claim_id.empty()) {
      const claim_identity identity = identity_of(claim.asked);
      if (lease* held = book_.find(identity); held && !held->expired()) {
        claim.answer(grant_of(*held));
        return;
      }
      const auto [first, added] = under_way_.try_emplace(identity, claim.asked.wait.give_up);
      if (!added) {
        // Its worker has stopped listening to the first.
        first->second.give_up.request_stop();
        first->second.repeats.push_back(std::move(claim));
        return;
      }
    }
    const lane_actor& lane = shared_->lanes.at(claim.asked.lane);
    self_->send(lane, std::move(claim));
  }

  void handle(msg::claim_ended& ended) {
    if (ended.items) {
      lease* granted = nullptr;
      for (const item_ptr& each : *ended.items) granted = &enter(each, each->lease->period);
      grant given = granted ? grant_of(*granted) : grant{};
      given.untrusted = std::move(ended.untrusted);
      ended.of.answer(std::move(given));
    } else {
      ended.of.answer(std::unexpected{ended.items.error()});
    }
    if (auto first = under_way_.extract(identity_of(ended.of.asked)))
      for (msg::claim& repeat : first.mapped().repeats) handle(repeat);
  }

  void handle(msg::heartbeat& beat) {
    lease* held = book_.find(lease_id{beat.asked.lane, beat.asked.token});
    if (!held || held->free_at > now()) {
      beat.answer(lease_lost());
      return;
    }
    if (!std::exchange(beat.has_renewed, true)) renew(*held);
    if (!beat.asked.said.empty() && !held->expired()) {
      pass_on_progress(*held, std::move(beat));
      return;
    }
    wait_limit wait = beat.asked.wait;
    wait.limit = std::min(wait.limit, held->terms.period / 3);
    long_poll poll{supervisor_actor{self_}, msg::hung_up{held->lane, held->terms.token}, now(), wait};
    if (wait.limit > duration::zero()) waits_.emplace(poll.until(), held->id());
    held->listeners.push_back({std::move(poll), std::move(beat.answer)});
    answer_listeners(*held);
  }

  /// The heartbeat comes back without it, once the lineages have stored it or failed to.
  void pass_on_progress(const lease& held, msg::heartbeat beat) {
    const progress said = std::exchange(beat.asked.said, {});
    std::vector<item_ptr> about = held.items();
    std::erase_if(about, [&](const item_ptr& x) { return beat.asked.about && x->id != beat.asked.about; });
    auto replies =
        fan_in<rules::answer>(about.size(), [self = supervisor_actor{self_}, beat = std::move(beat)](
                                                const auto&) { caf::anon_send(self, beat); });
    for (std::size_t n = 0; n < about.size(); ++n)
      self_->send(shared_->lanes.at(held.lane),
                  msg::submit{about[n]->key, rules::note_progress{held.terms.token, about[n]->id, said},
                              std::move(replies[n])});
  }

  void handle(msg::finish& asked) {
    lease* held = book_.find(lease_id{asked.asked.lane, asked.asked.token});
    if (held && held->expired() && *held->free_at <= now()) held = nullptr;
    const auto members = held ? held->items_for(asked.asked.reports) : std::vector<item_ptr>{};
    finish_members(shared_, std::move(asked), members, held && !held->expired(),
                   [this](const item& x) { return next_attempt_in(x); });
  }

  void handle(msg::lock_bids& said) {
    for (auto& [lock, bid] : said.bids) locks_.bid(lock, said.lane, std::move(bid));
    call_lanes();
  }

  void handle(const msg::unreserve_lock& said) {
    locks_.unreserve(said.lock);
    call_lanes();
  }

  /// A claim that follows the report finds the call with its lane already.
  void free_lock_of(const msg::holding& held) {
    const item_ptr run = locks_.run_of(held.lane, held.key);
    if (!run || std::ranges::any_of(held.items, [&](const auto& x) { return x.item->id == run->id; })) return;
    locks_.end_run(*run, held.next_lock == run->facts.lock);
    call_lanes();
  }

  void call_lanes() {
    for (auto& [lane, lock] : locks_.take_calls())
      self_->send(shared_->lanes.at(lane), msg::lock_free{std::move(lock)});
  }

  void handle(const msg::holding& held) {
    if (!locks_.empty()) free_lock_of(held);
    std::vector<lease*> touched = book_.drop_others(held);
    for (const msg::leased_item& each : held.items)
      enter(each.item, each.item->lease->first_period).update(each);
    for (lease* each : touched) {
      answer_listeners(*each);
      if (each->members.empty()) book_.erase(*each);
    }
  }

  void handle(msg::tick) {
    for (; !waits_.empty() && waits_.begin()->first <= now(); waits_.erase(waits_.begin()))
      if (lease* held = book_.find(waits_.begin()->second)) answer_listeners(*held);
    next_sweep_ =
        now() + std::min<steady_time::duration>(std::ssize(waits_) * sweep_pause_per_wait, max_sweep_pause);
  }

  void handle(const msg::hung_up& said) {
    if (lease* held = book_.find(lease_id{said.lane, said.token})) answer_listeners(*held);
  }

  void expire_overdue() {
    const auto& deadlines = book_.by_deadline();
    while (!deadlines.empty() && deadlines.begin()->first <= now())
      expire(*book_.find(deadlines.begin()->second));
  }

  /// Tells its lineages, and again after a while, until they have committed the expiry and then the end of
  /// the grace.
  void expire(lease& over) {
    const bool again = over.expired();
    if (!again) {
      over.free_at = over.deadline + over.terms.grace;
      spdlog::warn("{}: the lease of worker \"{}\" on item {} has expired", over.lane.value,
                   over.terms.worker, to_string(over.members.begin()->second.item->id));
    }
    const bool may_still_run = now() < *over.free_at;
    // Its worker must be stopped at once if there is a grace, and also if the expiry cannot be written.
    if (again || may_still_run)
      for (const lease::listener& each : std::exchange(over.listeners, {})) each.answer(lease_lost());
    if (may_still_run && std::ranges::all_of(over.members | std::views::values, is_ending)) {
      book_.set_deadline(over, *over.free_at);
      return;
    }
    book_.set_deadline(over,
                       std::min(now() + trouble_backoff, may_still_run ? *over.free_at : steady_time::max()));
    for (const item_ptr& x : over.items())
      self_->send(shared_->lanes.at(over.lane),
                  msg::submit{x->key, rules::expire{over.terms.token, x->id, next_attempt_in(*x).has_value(),
                                                    may_still_run}});
  }

  /// Answers the heartbeats that have something to hear, or have waited long enough.
  void answer_listeners(lease& held) {
    const bool over = held.members.empty();
    // A worker hears of an expiry once that is written, so that its next claim can have the item.
    if (held.listeners.empty() || (held.expired() && !over)) return;
    const bool news = std::ranges::any_of(held.members | std::views::values,
                                          [](const auto& m) { return m.stale && !m.told; });
    std::erase_if(held.listeners, [&](const lease::listener& each) {
      if (!over && !news && !each.wait.over(now())) return false;
      each.answer(over ? result<heartbeat_reply>{lease_lost()}
                       : heartbeat_reply{until(held.deadline), members_where(held, &lease::member::stale),
                                         members_where(held, is_cancelled),
                                         members_where(held, &lease::member::closed)});
      for (lease::member& m : held.members | std::views::values) m.told = m.stale;
      return true;
    });
  }

  lease& enter(const item_ptr& held, duration period) {
    if (!held->facts.lock.empty()) locks_.begin_run(held);
    const duration runtime = shared_->policy_of(held->lane)->max_runtime;
    const auto used = std::chrono::floor<duration>(shared_->now() - held->lease->since);
    return book_.enter(held, now(), period, std::clamp(runtime - used, duration::zero(), runtime));
  }

  void renew(lease& held) {
    if (!held.expired() && !std::ranges::all_of(held.members | std::views::values, is_cancelled))
      book_.set_deadline(held, std::min(now() + held.terms.period, held.limit));
  }

  grant grant_of(lease& held) {
    renew(held);
    return {held.terms.token, held.terms.period, until(held.deadline), held.items()};
  }

  std::optional<duration> next_attempt_in(const item& x) {
    return rules::next_attempt_in(*shared_->policy_of(x.lane), x.attempts,
                                  std::uniform_real_distribution{}(luck_));
  }

  void set_alarm() {
    if (!book_.by_deadline().empty()) alarm_.set(self_, book_.by_deadline().begin()->first);
    if (!waits_.empty()) alarm_.set(self_, std::max(waits_.begin()->first, next_sweep_));
  }

  steady_time now() const { return self_->clock().now(); }

  /// Rounded up, so that a lease which has just been granted shows its whole period.
  duration until(steady_time then) const {
    return std::max(duration::zero(), std::chrono::ceil<duration>(then - now()));
  }

  supervisor_actor::pointer self_;
  context_ptr shared_;
  activity activity_;
  alarm alarm_;
  std::mt19937_64 luck_;
  lease_table book_;
  rules::lock_table locks_;
  std::set<std::pair<steady_time, lease_id>> waits_;  ///< When each heartbeat's wait ends, if it lasts.
  steady_time next_sweep_;
  std::map<claim_identity, claim_under_way> under_way_;
};

}  // namespace

supervisor_actor::behavior_type supervisor_behavior(supervisor_actor::pointer self, context_ptr shared,
                                                    std::vector<msg::leased_item> resumed) {
  abort_if_it_throws(self);
  const auto state = std::make_shared<supervisor>(self, std::move(shared), resumed);
  return {[state](msg::claim& x) { state->receive(x); },
          [state](msg::claim_ended& x) { state->receive(x); },
          [state](msg::heartbeat& x) { state->receive(x); },
          [state](msg::hung_up& x) { state->receive(x); },
          [state](msg::finish& x) { state->receive(x); },
          [state](msg::holding& x) { state->receive(x); },
          [state](msg::lock_bids& x) { state->receive(x); },
          [state](const msg::reserve_lock& x) { return state->reserve(x); },
          [state](msg::unreserve_lock& x) { state->receive(x); },
          [state](msg::tick& x) { state->receive(x); },
          [state](const inspect_supervisor& x) { x.answer(state->read(x.query)); }};
}

}  // namespace headway::actors
