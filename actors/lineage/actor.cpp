// A lineage's queue of jobs, and what a job needs before it can be decided.
#include "actors/lineage/actor.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "actors/lineage/state.hpp"
#include "actors/rules/result_keys.hpp"
#include "actors/runtime/fatal.hpp"
#include "actors/runtime/timing.hpp"
#include "actors/storage/reader.hpp"
#include "store/base/log.hpp"
#include "store/leaving.hpp"

namespace headway::actors {
namespace {

std::set<lineage_key> result_keys_of_others(store::view& stored, const rules::lineage& state) {
  std::set<lineage_key> keys = rules::result_keys_wanted(state);
  std::erase_if(keys, [&](const lineage_key& each) {
    const std::optional<store::result_row> owner = stored.result_owner(each);
    return !owner || (owner->lane == state.policy().name && owner->lineage == state.key());
  });
  return keys;
}

}  // namespace

lineage_state::lineage_state(lineage_actor::pointer self, context_ptr shared, const lane_entry& lane,
                             lineage_key key)
    : self_{self},
      shared_{std::move(shared)},
      lane_{lane},
      key_{std::move(key)},
      outbox_{self, *shared_, lane, key_} {}

void lineage_state::start(lineage_start how) {
  switch (how) {
    case lineage_start::from_store:
      break;
    case lineage_start::empty:
      state_.emplace(policy(), key_);
      break;
    case lineage_start::after_death:
      await_earlier_writes();
      break;
    case lineage_start::after_another_death:
      doing_ = lineage_activity::resting;
      self_->delayed_send(self_, trouble_backoff, msg::tick{});
      break;
  }
}

void lineage_state::await_earlier_writes() {
  doubt_state();
  doing_ = lineage_activity::writing;
  self_->request(shared_->writer, caf::infinite, msg::commit{}).then([this](const msg::committed&) {
    resume();
  });
}

void lineage_state::wake() {
  will_wake_ = false;
  if (doing_ == lineage_activity::resting)
    await_earlier_writes();
  else if (in_doubt_)
    take({.asked = rules::tidy{}, .from_lane = false});
}

void lineage_state::take(job&& added) {
  // The claim that has this lineage's proposal may be waiting for the forge, and a webhook must not.
  if (doing_ == lineage_activity::proposing && rules::is_arrival(added.asked) &&
      !shared_->settings.get()->forges.empty())
    self_->send(lane_.actor, msg::withdrawal{key_});
  jobs_.push_back(std::move(added));
  if (doing_ == lineage_activity::idle) resume();
}

/// Works until it has to wait for something.
void lineage_state::resume() {
  doing_ = lineage_activity::idle;
  while (doing_ == lineage_activity::idle && !jobs_.empty()) step();
  if (doing_ != lineage_activity::writing || !outbox_.should_gather()) flush();
}

bool lineage_state::knows_enough(const rules::lineage& state, const job& to_decide) const {
  return state.is_whole() ||
         (rules::only_appends(policy(), to_decide.asked) && rules::is_ready(state.record(), shared_->now()));
}

void lineage_state::step() {
  if (std::exchange(jobs_.front().outdates, false)) doubt_state();
  // Its items are ranked by the policy that it was loaded under.
  if (state_ && &state_->policy() != &policy()) {
    flush();  // Its news would be lost if the load failed.
    state_.reset();
  }
  if (!state_ || !knows_enough(*state_, jobs_.front())) {
    load();
  } else if (const auto wanted = recalled_ ? std::nullopt : rules::needs_of(*state_, jobs_.front().asked)) {
    recall(*wanted);
  } else if (!verify_head()) {
    decide();
  }
}

void lineage_state::load(bool is_long) {
  doing_ = lineage_activity::reading;
  recalled_.reset();
  struct loaded {
    std::optional<rules::lineage> state;  ///< Nothing if it has turned out to be long.
    int unreadable = 0;
    std::set<lineage_key> taken;
  };
  const bool appends = !state_ && !in_doubt_ && rules::only_appends(policy(), jobs_.front().asked);
  const auto look = [policy = &policy(), key = key_, appends, is_long, in_doubt = in_doubt_,
                     now = shared_->now()](store::view& stored) {
    const auto record = stored.record_of(policy->name, key);
    if (record && appends && rules::is_ready(*record, now))
      return loaded{rules::lineage::record_only(*policy, key, *record)};
    if (record && !is_long && std::cmp_greater(record->live, long_lineage)) return loaded{};
    const stored_lineage found = stored.lineage(policy->name, key);
    loaded whole{rules::lineage{*policy, key, found}, found.unreadable};
    if (in_doubt) whole.taken = result_keys_of_others(stored, *whole.state);
    return whole;
  };
  const reader_actor& reader = is_long ? shared_->long_reader : shared_->reader;
  read_then(self_, reader, look, [this](result<loaded> found) {
    if (found && !found->state) {
      load(true);
      return;
    }
    if (found) {
      state_ = std::move(found->state);
      unreadable_ = found->unreadable;
      taken_ = std::move(found->taken);
      if (unreadable_ > 0)
        spdlog::error("{} records of {} in lane {} are damaged and left out; run headway check", unreadable_,
                      key_.value, policy().name.value);
      in_doubt_ = false;
      outbox_.state_changed();
    } else {
      load_failed(std::move(found.error()));
    }
    resume();
  });
}

void lineage_state::load_failed(refusal why) {
  finish_job(std::unexpected{std::move(why)});
  if (in_doubt_ && !std::exchange(will_wake_, true)) self_->delayed_send(self_, trouble_backoff, msg::tick{});
}

void lineage_state::recall(const rules::needs& wanted) {
  doing_ = lineage_activity::reading;
  const auto look = [wanted, lane = policy().name, key = key_](store::view& stored) {
    rules::recalled found{
        wanted.from_tuple ? stored.from_tuple(lane, key, *wanted.from_tuple, wanted.tuple_limit)
                          : stored.items(wanted.items),
        stored.imported_among(lane, wanted.legacy_keys),
        wanted.output ? stored.output_of(wanted.output->first, wanted.output->second) : output{}};
    if (wanted.leaving)
      found.leaving = store::read_leaving(stored, *wanted.leaving, lane, key, rules::max_together);
    return found;
  };
  read_then(self_, shared_->reader, look, [this](result<rules::recalled> found) {
    if (found)
      recalled_ = std::move(*found);
    else
      finish_job(std::unexpected{found.error()});
    resume();
  });
}

lineage_reading lineage_state::read() const {
  const bool only_asks = doing_ == lineage_activity::idle && !with_forge_.empty();
  return {only_asks ? lineage_activity::asking_forge : doing_, jobs_.size() + with_forge_.size(), state_};
}

void lineage_state::finish_job(result<rules::answer> decided) {
  outbox_.answer(jobs_.front(), std::move(decided));
  jobs_.pop_front();
}

void lineage_state::drop_job() {
  outbox_.dismiss(jobs_.front());
  jobs_.pop_front();
}

lineage_actor::behavior_type lineage_behavior(lineage_actor::pointer self, context_ptr shared,
                                              const lane_entry* lane, lineage_key key, lineage_start start) {
  die_if_it_throws(self);
  const auto host = std::make_shared<lineage_state>(self, std::move(shared), *lane, std::move(key));
  host->start(start);
  return {[host](msg::submit& x) {
            host->take({.asked = std::move(x.asked),
                        .answer = std::move(x.answer),
                        .sent_to = std::move(x.sent_to),
                        .settles = std::move(x.settles),
                        .outdates = x.outdates});
          },
          [host](msg::visit& x) { host->take({.asked = std::move(x.asked), .outdates = x.outdates}); },
          [host](const msg::verdict& x) { host->hear(x); },
          [host](const msg::forge_answer& x) { host->hear(x); },
          [host](msg::tick) { host->wake(); },
          [host](const inspect_lineage& x) { x.answer(host->read()); }};
}

}  // namespace headway::actors
