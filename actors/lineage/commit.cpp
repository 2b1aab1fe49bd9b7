// A lineage decides, has the decision committed, and deals with how that ends.
#include <algorithm>
#include <utility>

#include "actors/lineage/state.hpp"
#include "actors/storage/writer.hpp"

namespace headway::actors {
namespace {

/// How many requests that have queued up may share one write.
constexpr std::size_t max_shared_write = 64;

}  // namespace

void lineage_state::decide() {
  job& first = jobs_.front();
  const auto is_here = [this](const item_ptr& x) { return !x->removed && x->lane == policy().name; };
  // Retention or a move has taken the item that this redelivery came here for, so it is new after all.
  if (first.sent_to && recalled_ && std::ranges::none_of(recalled_->items, is_here)) {
    recalled_.reset();
    first.set_known(std::nullopt);
    pass_on(*first.sent_to, std::nullopt);
    return;
  }
  // The supervisor repeats an expiry until it hears that the lease is gone.
  if (std::holds_alternative<rules::expire>(first.asked)) outbox_.repeat_leases();

  result<rules::decision> made = decide_on(*state_, first.asked);
  if (!made) {
    finish_job(std::unexpected{std::move(made.error())});
  } else if (made->reply.open) {
    inquire(*made->reply.open);
  } else if (!made->change) {
    finish_job(std::move(made->reply));
  } else if (first.visit() && made->reply.item) {
    propose(std::move(*made));
  } else {
    in_flight_.push_back(std::move(*made));
    add_queued_arrivals();
    write();
  }
}

result<rules::decision> lineage_state::decide_on(const rules::lineage& state, const rules::command& asked) {
  store::sequence& serials = shared_->ledger->serials();
  serials.pass(rules::greatest_revision_in(asked));
  rules::recalled stored = std::exchange(recalled_, std::nullopt).value_or(rules::recalled{});
  stored.taken = taken_;
  return rules::decide(state, asked,
                       {shared_->now(), serials.draw(rules::serials_for(asked)), std::move(stored)});
}

/// Each is decided on the state that the one before it would leave. If that one is not committed,
/// the store refuses this one's stamp, and it is decided again.
void lineage_state::add_queued_arrivals() {
  for (auto next = std::next(jobs_.begin()); next != jobs_.end() && in_flight_.size() < max_shared_write;
       ++next) {
    const rules::decision& last = in_flight_.back();
    if (!rules::is_arrival(next->asked) || last.unfinished || !last.change->after ||
        !knows_enough(last.next, *next) || rules::needs_of(last.next, next->asked))
      return;
    result<rules::decision> made = decide_on(last.next, next->asked);
    if (!made || !made->change) return;
    in_flight_.push_back(std::move(*made));
  }
}

void lineage_state::write() {
  doing_ = lineage_activity::writing;
  msg::commit asked;
  auto decided_job = jobs_.begin();
  for (rules::decision& each : in_flight_) {
    store::transaction& changes = asked.transactions.emplace_back();
    if (each.departure) changes.emplace_back(*each.departure);
    changes.emplace_back(std::move(*each.change));
    if (const auto& settled = decided_job++->settles) changes.emplace_back(store::handover_removal{*settled});
  }
  self_->request(shared_->writer, caf::infinite, std::move(asked)).then([this](const msg::committed& done) {
    std::vector<rules::decision> decided = std::exchange(in_flight_, {});
    for (std::size_t n = 0; n < decided.size(); ++n) {
      if (done.results[n].status != store::commit_status::done) {
        not_committed(done.results[n]);
        break;
      }
      if (const item_ptr& x = decided[n].reply.untrusted) outbox_.note_untrusted(x);
      if (decided[n].departure) took_over(decided[n]);
      if (!decided[n].unfinished) finish_job(std::move(decided[n].reply));
      adopt(std::move(decided[n]));
    }
    resume();
  });
}

/// Until the other lane's lineage has heard, its stamp keeps it from storing anything.
void lineage_state::took_over(const rules::decision& step) {
  auto& asked = std::get<rules::take_over>(jobs_.front().asked);
  asked.taken = step.reply.changed;
  self_->send(shared_->lanes.at(asked.from),
              msg::submit{.key = key_, .asked = rules::tidy{}, .outdates = true});
}

void lineage_state::propose(rules::decision&& made) {
  doing_ = lineage_activity::proposing;
  if (unreadable_ > 0) shared_->options.watcher->failed_open(policy().name);
  // Earlier news must reach the lane before the proposal, or the lane would think this is due again.
  flush();
  self_->send(lane_.actor,
              msg::proposal{key_, made.reply.item, std::move(*made.change), made.reply.changed > 0});
  in_flight_.push_back(std::move(made));
}

void lineage_state::hear(const msg::verdict& said) {
  drop_job();
  if (said.kind == msg::verdict_kind::committed) adopt(std::move(in_flight_.front()));
  if (said.kind == msg::verdict_kind::out_of_date) doubt_state();
  in_flight_.clear();
  resume();
}

void lineage_state::adopt(rules::decision&& made) {
  if (made.next.is_whole())
    state_ = std::move(made.next);
  else
    state_ = rules::lineage::record_only(made.next.policy(), key_, made.next.record());
  outbox_.state_changed();
  if (made.untidy && jobs_.size() <= 1) jobs_.push_back({.asked = rules::tidy{}, .from_lane = false});
}

void lineage_state::not_committed(const store::commit_result& failed) {
  job& first = jobs_.front();
  if (failed.known && rules::is_arrival(first.asked)) {
    redeliver(*failed.known);
  } else if (failed.status == store::commit_status::conflict) {
    doubt_state();
  } else if (failed.status == store::commit_status::refused && first.visit() && !first.fails_open() &&
             !state_->publishes()) {
    shared_->options.watcher->failed_open(policy().name);
    first.note(rules::head_check{.failed = true});
  } else {
    finish_job(refusal_for(failed));
  }
}

/// A known delivery is a matter for the lineage that has its item, which is usually this one.
void lineage_state::redeliver(const store::delivery_record& known) {
  jobs_.front().set_known(known);
  if (known.key != key_) pass_on(known.key, key_);
}

void lineage_state::pass_on(const lineage_key& to, std::optional<lineage_key> sent_to) {
  job& first = jobs_.front();
  self_->send(lane_.actor, msg::submit{.key = to,
                                       .asked = std::move(first.asked),
                                       .answer = std::move(first.answer),
                                       .sent_to = std::move(sent_to)});
  drop_job();
}

void lineage_state::doubt_state() {
  state_.reset();
  in_doubt_ = true;
  outbox_.repeat_leases();
  jobs_.push_back({.asked = rules::tidy{}, .from_lane = false});
}

}  // namespace headway::actors
