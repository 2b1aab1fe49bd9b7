#include "actors/lane/claims.hpp"

#include <algorithm>
#include <utility>

#include "actors/storage/writer.hpp"

namespace headway::actors {
namespace {

/// This item may be what crashes workers, so it must not use up the last attempts of a whole batch.
bool must_run_alone(const item& x, const lane_policy& policy) {
  return x.ever_expired && x.attempts >= policy.max_attempts;
}

}  // namespace

lane_claims::lane_claims(lane_actor::pointer self, const context& shared, const lane_policy& policy,
                         lineage_pool& lineages, ready_queue& ready, bool paused)
    : self_{self}, shared_{shared}, policy_{policy}, lineages_{lineages}, ready_{ready}, paused_{paused} {}

void lane_claims::add(msg::claim asked) {
  serve_waiting();
  const claim_request& request = asked.asked;
  long_poll wait{lane_actor{self_}, self_->clock().now(), request.wait};
  lease_terms lease{shared_.options.new_token(), request.worker, request.claim_id,
                    request.period.value_or(policy_.lease)};
  gather(active_.insert(active_.end(), {std::move(asked), std::move(wait), std::move(lease)}));
}

void lane_claims::gather(claim_ref claim) {
  const bool wanted = !paused() && !claim->wait.given_up();
  while (wanted && claim->offers.size() + claim->unanswered_visits < claim->request.asked.max_items) {
    const std::optional<lineage_key> key = ready_.take_due(shared_.now());
    if (!key) break;
    visitors_.emplace(*key, claim);
    ++claim->unanswered_visits;
    ++claim->lease.position;
    const auto checked = claim->plain ? std::optional{rules::head_check{.failed = true}} : std::nullopt;
    self_->send(lineages_.engage(*key), msg::visit{{claim->lease, checked}});
  }
  if (claim->unanswered_visits > 0) return;

  for (const offer& each : claim->offers) visitors_.erase(each.proposed.key);
  if (!wanted)
    for (const offer& each : std::exchange(claim->offers, {})) let_go(each, msg::verdict_kind::not_taken);
  if (!claim->offers.empty()) {
    commit(claim);
  } else if (claim->wait.over(self_->clock().now())) {
    end(active_, claim, {});
  } else {
    keep_waiting(claim);
  }
}

void lane_claims::keep_waiting(claim_ref claim) {
  claim->plain = false;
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

void lane_claims::pass_over(const lineage_key& key, bool troubled) {
  const auto visitor = visitors_.extract(key);
  if (!visitor) return;
  const claim_ref claim = visitor.mapped();
  if (std::erase_if(claim->offers, [&](const offer& x) { return x.proposed.key == key; }) == 0)
    --claim->unanswered_visits;
  ready_.put_back(key, troubled ? shared_.now() + trouble_backoff : time_point::min());
  if (claim->unanswered_visits == 0) gather(claim);
}

void lane_claims::choose_batch(open_claim& claim) {
  std::ranges::sort(claim.offers, {}, [](const offer& x) { return x.proposed.item->lease->position; });
  std::size_t bytes = 0;
  bool full = false;
  for (offer& each : std::exchange(claim.offers, {})) {
    const item& x = *each.proposed.item;
    const bool first = claim.offers.empty();
    const bool alone = must_run_alone(x, policy_);
    full = full || (!first && bytes + x.payload.size > shared_.options.max_batch_bytes);
    if (full || (alone && !first)) {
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
  store::transaction changes;
  for (offer& each : claim->offers) changes.emplace_back(std::move(each.proposed.change));
  commit_then(self_, shared_, std::move(changes), [this, claim](const store::commit_result& written) {
    conclude(claim, written);
    serve_waiting();
  });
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
  for (const offer& each : offers)
    let_go(each, conflict ? msg::verdict_kind::out_of_date : msg::verdict_kind::not_taken);
  const bool fails_open = written.status == store::commit_status::refused &&
                          policy_.kind == lane_kind::coalescing &&
                          std::ranges::any_of(offers, [](const offer& x) { return x.proposed.supersedes; });
  if (fails_open) {
    shared_.options.watcher->failed_open(policy_.name);
    claim->plain = true;
  }
  if (conflict || fails_open)
    gather(claim);
  else
    end(active_, claim, refusal_for(written));
}

void lane_claims::let_go(const offer& of, msg::verdict_kind verdict) {
  if (verdict == msg::verdict_kind::committed) ready_.update(of.proposed.key, std::nullopt, shared_.now());
  ready_.put_back(of.proposed.key);
  self_->send(of.by, msg::verdict{verdict});
}

void lane_claims::end(claim_list& from, claim_ref claim, result<std::vector<item_ptr>> items) {
  last_claim_at_ = shared_.now();
  self_->send(shared_.supervisor, msg::claim_ended{std::move(claim->request), std::move(items)});
  from.erase(claim);
}

void lane_claims::serve_waiting() {
  while (!waiting_.empty() && !paused() && ready_.has_due(shared_.now())) {
    active_.splice(active_.end(), waiting_, waiting_.begin());
    gather(std::prev(active_.end()));
  }
  if (const auto delay = next_timer()) alarm_.set(self_, self_->clock().now() + *delay);
}

std::optional<duration> lane_claims::next_timer() const {
  const std::optional<time_point> due = waiting_.empty() || paused() ? std::nullopt : ready_.next_due();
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
  commit_then(self_, shared_, {store::pause_change{policy_.name, asked.paused}},
              [this, asked](const store::commit_result& written) {
                pauses_in_flight_ -= asked.paused ? 1 : 0;
                const bool done = written.status == store::commit_status::done;
                if (done) paused_ = asked.paused;
                asked.answer(done ? result<void>{} : refusal_for(written));
                serve_waiting();
              });
}

std::optional<time_point> lane_claims::last_claim_at() const {
  return waiting_.empty() && active_.empty() ? last_claim_at_ : shared_.now();
}

}  // namespace headway::actors
