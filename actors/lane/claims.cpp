#include "actors/lane/claims.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "actors/storage/writer.hpp"

namespace headway::actors {
namespace {

/// An item that has failed may be what kills a batch, so it must not use up the others' last attempts.
bool must_run_alone(const item& x, const lane_policy& policy) {
  return x.attempts > 1 && x.attempts >= policy.max_attempts;
}

}  // namespace

lane_claims::lane_claims(lane_actor::pointer self, const context& shared, const lane_entry& lane,
                         lineage_pool& lineages, rules::turn_queue& ready, bool paused)
    : self_{self},
      shared_{shared},
      lane_{lane},
      lineages_{lineages},
      turns_{ready},
      locks_{self, shared, lane, ready},
      paused_{paused} {}

/// Whatever has changed in the limits goes with each of the lane's commits.
void lane_claims::save(store::transaction changes, std::function<void(const store::commit_result&)> then) {
  std::vector<named_limit_record> records = turns_.take_unsaved();
  for (const named_limit_record& each : records)
    changes.emplace_back(store::limit_change{lane_.policy().name, each});
  commit_then(
      self_, shared_, std::move(changes),
      [this, records = std::move(records), then = std::move(then)](const store::commit_result& written) {
        if (written.status != store::commit_status::done)
          for (const named_limit_record& each : records) turns_.keep_unsaved(each.group);
        then(written);
        serve_waiting();
      });
}

void lane_claims::add(msg::claim asked) {
  serve_waiting();
  const claim_request& request = asked.asked;
  long_poll wait{lane_actor{self_}, msg::tick{}, self_->clock().now(), request.wait};
  lease_terms lease{shared_.options.new_token(), request.worker, request.claim_id,
                    request.period.value_or(lane_.policy().lease)};
  lease.grace = request.grace;
  gather(active_.insert(active_.end(), {std::move(asked), std::move(wait), std::move(lease)}));
}

void lane_claims::gather(claim_ref claim) {
  const bool wanted = !paused() && !claim->wait.given_up();
  while (wanted && claim->offers.size() + claim->unanswered_visits < claim->request.asked.max_items) {
    std::optional<rules::turn_queue::turn> next = turns_.take(shared_.now());
    if (!next) break;
    ++claim->unanswered_visits;
    ++claim->lease.position;
    if (next->lock.empty())
      visit(claim, std::move(*next), claim->lease);
    else
      reserve_and_visit(claim, *next);
  }
  if (claim->unanswered_visits > 0) return;

  for (const offer& each : claim->offers) visitors_.erase(each.proposed.key);
  std::erase_if(claim->offers, [&](const offer& each) {
    const bool stopped = !wanted || turns_.is_stopped(each.proposed.key, shared_.now());
    if (stopped) let_go(each, msg::verdict_kind::not_taken);
    return stopped;
  });
  if (!claim->offers.empty()) {
    commit(claim);
  } else if (!claim->untrusted.empty() || claim->wait.over(self_->clock().now())) {
    end(active_, claim, {});
  } else {
    keep_waiting(claim);
  }
}

void lane_claims::visit(claim_ref claim, rules::turn_queue::turn taken, const lease_terms& lease) {
  visitors_.emplace(taken.key, claim);
  rules::claim asked{.lease = lease,
                     .group = std::move(taken.group),
                     .skips_strangers = claim->request.asked.strangers == stranger_handling::skip,
                     .lock = std::move(taken.lock)};
  if (claim->plain) asked.checked = {.failed = true};
  self_->send(lineages_.engage(taken.key), msg::visit{std::move(asked), claim->has_conflicted});
}

void lane_claims::reserve_and_visit(claim_ref claim, const rules::turn_queue::turn& taken) {
  locks_.reserve(taken, [this, claim, taken, lease = claim->lease](bool granted) {
    if (granted) {
      visit(claim, taken, lease);
    } else {
      turns_.put_back(taken.key, shared_.now());
      if (--claim->unanswered_visits == 0) gather(claim);
    }
    serve_waiting();
  });
}

void lane_claims::keep_waiting(claim_ref claim) {
  claim->plain = false;
  claim->has_conflicted = false;
  const bool was_first = std::exchange(claim->has_waited, true);
  waiting_.splice(was_first ? waiting_.begin() : waiting_.end(), active_, claim);
  alarm_.set(self_, claim->wait.until());
}

void lane_claims::hear(msg::proposal said) {
  const claim_ref claim = visitors_.at(said.key);
  const lineage_actor& by = *lineages_.find(said.key);
  claim->offers.push_back({std::move(said), by});
  if (--claim->unanswered_visits == 0) gather(claim);
}

void lane_claims::note_untrusted(const item_ptr& skipped) {
  std::vector<item_ptr>& told = visitors_.at(skipped->key)->untrusted;
  if (told.size() < max_batch_items) told.push_back(skipped);
}

void lane_claims::pass_over(const lineage_key& key, bool troubled) {
  const auto visitor = visitors_.extract(key);
  if (!visitor) return;
  const claim_ref claim = visitor.mapped();
  if (std::erase_if(claim->offers, [&](const offer& x) { return x.proposed.key == key; }) == 0)
    --claim->unanswered_visits;
  locks_.release(key, false);
  turns_.put_back(key, shared_.now(), troubled ? shared_.now() + trouble_backoff : time_point::min());
  if (claim->unanswered_visits == 0) gather(claim);
}

void lane_claims::give_back(const lineage_key& key) {
  const auto visitor = visitors_.find(key);
  if (visitor == visitors_.end()) return;
  std::vector<offer>& offers = visitor->second->offers;
  const auto own = std::ranges::find_if(offers, [&](const offer& x) { return x.proposed.key == key; });
  if (own == offers.end()) return;
  let_go(*own, msg::verdict_kind::not_taken);
  offers.erase(own);
  visitors_.erase(visitor);
}

void lane_claims::choose_batch(open_claim& claim) {
  std::ranges::sort(claim.offers, {}, [](const offer& x) { return x.proposed.item->lease->position; });
  const std::size_t max_bytes = shared_.settings.get()->max_batch_bytes;
  std::size_t bytes = 0;
  bool full = false;
  std::set<lineage_key> result_keys;
  for (offer& each : std::exchange(claim.offers, {})) {
    const item& x = *each.proposed.item;
    const bool first = claim.offers.empty();
    const bool alone = must_run_alone(x, lane_.policy());
    full = full || (!first && bytes + x.payload.size > max_bytes);
    // Of two that want one result key, the second learns from the store that it is taken.
    const store::lineage_change& change = each.proposed.change;
    const bool rival =
        std::ranges::any_of(store::result_keys_only_in(change.after, change.before),
                            [&](const lineage_key& key) { return !result_keys.insert(key).second; });
    if (full || rival || (alone && !first) || !claim.request.asked.make_room(bytes + x.payload.size)) {
      let_go(each, msg::verdict_kind::not_taken);
      continue;
    }
    bytes += x.payload.size;
    full = alone;
    claim.offers.push_back(std::move(each));
  }
}

void lane_claims::commit(claim_ref claim) {
  choose_batch(*claim);
  if (claim->offers.empty()) {
    end(active_, claim, no_room_for_reply());
    return;
  }
  store::transaction changes;
  for (offer& each : claim->offers) changes.emplace_back(std::move(each.proposed.change));
  save(std::move(changes), [this, claim](const store::commit_result& written) { conclude(claim, written); });
}

void lane_claims::conclude(claim_ref claim, const store::commit_result& written) {
  const std::vector<offer> offers = std::exchange(claim->offers, {});
  if (written.status == store::commit_status::done) {
    std::vector<item_ptr> items;
    items.reserve(offers.size());
    for (const offer& each : offers) items.push_back(each.proposed.item);
    // The supervisor must know of the lease before any lineage can tell it more.
    end(active_, claim, std::move(items));
    for (const offer& each : offers) let_go(each, msg::verdict_kind::committed);
    return;
  }

  const bool conflict = written.status == store::commit_status::conflict;
  claim->has_conflicted = claim->has_conflicted || conflict;
  for (const offer& each : offers)
    let_go(each, conflict ? msg::verdict_kind::out_of_date : msg::verdict_kind::not_taken);
  const bool fails_open = written.status == store::commit_status::refused && !claim->plain &&
                          lane_.policy().kind == lane_kind::coalescing &&
                          std::ranges::any_of(offers, [](const offer& x) { return x.proposed.supersedes; });
  if (fails_open) {
    shared_.options.watcher->failed_open(lane_.policy().name);
    claim->plain = true;
  }
  if (conflict || fails_open)
    gather(claim);
  else
    end(active_, claim, refusal_for(written));
}

void lane_claims::let_go(const offer& of, msg::verdict_kind verdict) {
  locks_.release(of.proposed.key, verdict == msg::verdict_kind::committed);
  if (verdict == msg::verdict_kind::committed)
    turns_.hand_out(of.proposed.key, shared_.now());
  else
    turns_.put_back(of.proposed.key, shared_.now());
  self_->send(of.by, msg::verdict{verdict});
}

void lane_claims::end(claim_list& from, claim_ref claim, result<std::vector<item_ptr>> items) {
  last_claim_at_ = shared_.now();
  self_->send(shared_.supervisor,
              msg::claim_ended{std::move(claim->request), std::move(items), std::move(claim->untrusted)});
  from.erase(claim);
}

void lane_claims::serve_waiting() {
  while (!waiting_.empty() && !paused() && turns_.has_due(shared_.now())) {
    active_.splice(active_.end(), waiting_, waiting_.begin());
    gather(std::prev(active_.end()));
  }
  if (const auto delay = next_timer()) alarm_.set(self_, self_->clock().now() + *delay);
  if (!turns_.has_lines()) return;
  if (const auto again = locks_.tell({paused(), last_claim_at()}))
    alarm_.set(self_, self_->clock().now() + std::chrono::ceil<duration>(*again - shared_.now()));
}

std::optional<duration> lane_claims::next_timer() const {
  const std::optional<time_point> due =
      waiting_.empty() || paused() ? std::nullopt : turns_.next_change(shared_.now());
  return due.transform([this](time_point at) { return std::chrono::ceil<duration>(at - shared_.now()); });
}

void lane_claims::end_waits() {
  serve_waiting();
  const steady_time now = self_->clock().now();
  std::optional<steady_time> next;
  for (auto each = waiting_.begin(); each != waiting_.end();) {
    const auto claim = each++;
    if (claim->wait.over(now))
      end(waiting_, claim, {});
    else
      next = std::min(next.value_or(steady_time::max()), claim->wait.until());
  }
  if (next) alarm_.set(self_, *next);
}

void lane_claims::set_paused(const msg::set_paused& asked) {
  // A pause takes effect before it is stored, or a claim could commit after it.
  pauses_in_flight_ += asked.paused ? 1 : 0;
  if (!asked.paused) turns_.end_holds(shared_.now());
  save({store::pause_change{lane_.policy().name, asked.paused}},
       [this, asked](const store::commit_result& written) {
         pauses_in_flight_ -= asked.paused ? 1 : 0;
         if (written.status == store::commit_status::done) paused_ = asked.paused;
         asked.answer(status_of(written));
       });
}

void lane_claims::hold(const msg::hold& asked) {
  turns_.hold(asked.group, shared_.now() + asked.span, shared_.now());
  save({}, [](const store::commit_result&) {});
}

void lane_claims::override_group(const msg::override_group& asked) {
  const auto set = [this, name = asked.name](const limits& overrides) {
    limit_record record = turns_.record_of(name);
    const limits replaced = std::exchange(record.overrides, overrides);
    turns_.restore({name, record}, shared_.now());
    turns_.keep_unsaved(name);
    return replaced;
  };
  // It takes effect at once, as a pause does.
  const limits wanted = asked.edit(turns_.record_of(asked.name).overrides);
  const limits replaced = set(wanted);
  save({}, [this, asked, set, wanted, replaced](const store::commit_result& written) {
    const bool done = written.status == store::commit_status::done;
    if (!done && turns_.record_of(asked.name).overrides == wanted) set(replaced);
    asked.answer(status_of(written));
  });
}

std::optional<time_point> lane_claims::last_claim_at() const {
  return waiting_.empty() && active_.empty() ? last_claim_at_ : shared_.now();
}

}  // namespace headway::actors
