#include "actors/storage/courier.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <set>
#include <utility>

#include <caf/send.hpp>

#include "actors/read_store.hpp"
#include "actors/rules/handover.hpp"
#include "actors/runtime/fatal.hpp"
#include "actors/runtime/timing.hpp"
#include "actors/runtime/urgency.hpp"
#include "actors/storage/writer.hpp"
#include "store/base/log.hpp"
#include "store/format/body.hpp"

namespace headway::actors {
namespace {

class courier {
public:
  courier(courier_actor::pointer self, context_ptr shared) : self_{self}, shared_{std::move(shared)} {}

  void take(const msg::carry& asked) {
    for (const handover& each : asked.committed) set_off(each);
  }

  void hear(const msg::carried& said) {
    const auto trip = under_way_.extract(said.id);
    if (!said.status) look_again_later(said.status.error());
    if (trip.mapped()) {
      results_under_way_.erase(results_under_way_.find(said.id.about));
      answer_waiters();
    }
  }

  void add_waiter(msg::await_results asked) {
    waiters_.push_back(std::move(asked));
    answer_waiters();
  }

  /// Finds what is owed and is not under way. An arrival whose answer was lost may yet be committed, so the
  /// store is read only once the writer has done all that it was sent.
  void look_again() {
    will_look_ = false;
    self_->request(shared_->writer, caf::infinite, msg::commit{}).then([this](const msg::committed&) {
      // A trip has failed since the writer was asked, or it is not known what the store has.
      if (will_look_ || shared_->failed) return;
      const auto owed = read_store(*shared_->store, [](store::view& stored) { return stored.handovers(); });
      if (!owed) {
        look_again_later(owed.error());
        return;
      }
      in_doubt_ = false;
      found_.clear();
      for (const handover& each : *owed) {
        set_off(each);
        found_.insert(each.id);
      }
      answer_waiters();
    });
  }

private:
  void look_again_later(const refusal& why) {
    in_doubt_ = true;
    for (const msg::await_results& each : std::exchange(waiters_, {})) each.answer(std::unexpected{why});
    if (!std::exchange(will_look_, true)) self_->delayed_send(self_, trouble_backoff, msg::tick{});
  }

  void set_off(const handover& owed) {
    if (found_.contains(owed.id) || under_way_.contains(owed.id)) return;
    const lane_policy* lane = shared_->policy_of(owed.id.to);
    if (!lane || !lane->configured || (lane->kind == lane_kind::publication) != owed.result.has_value()) {
      spdlog::warn("lane {} is not configured, so what item {} has for it is kept until it is",
                   owed.id.to.value, to_string(owed.id.about));
      return;
    }
    under_way_.emplace(owed.id, owed.result.has_value());
    if (owed.result) results_under_way_.insert(owed.id.about);

    const result<bool> needless = is_needless(owed);
    if (!needless) {
      self_->send(self_, msg::carried{owed.id, std::unexpected{needless.error()}});
    } else if (*needless) {
      commit_then(
          self_, *shared_, {store::handover_removal{owed.id}},
          [this, id = owed.id](const store::commit_result& written) {
            hear({id, written.status == store::commit_status::done ? result<void>{} : refusal_for(written)});
          });
    } else {
      deliver(owed);
    }
  }

  result<bool> is_needless(const handover& owed) const {
    const item& x = owed.about;
    if (owed.result || x.state != item_state::superseded || !rules::speaks_for_a_head(x)) return false;
    return read_store(*shared_->store, [&](store::view& stored) {
      return rules::another_has_its_head(x, stored.with_head(x.lane, x.key, x.facts.head));
    });
  }

  void deliver(const handover& owed) {
    const auto settings = shared_->settings.get();
    const handover_forms& forms = settings->forms;
    const std::string payload = owed.result ? owed.result->payload : forms.describe(owed.about);
    lineage_key key = rules::destination_of(owed);
    item_facts facts = rules::facts_of(owed);
    facts.group = forms.group_of(owed.id.to, key, facts, payload);
    reply<rules::answer> arrived{[self = courier_actor{self_}, id = owed.id](result<rules::answer> said) {
      caf::anon_send(self,
                     msg::carried{id, said ? result<void>{} : std::unexpected{std::move(said.error())}});
    }};
    submit_to(shared_->lanes.at(owed.id.to),
              {.key = std::move(key),
               .asked = rules::arrival_of(owed, std::move(facts), pack_body(payload)),
               .answer = std::move(arrived),
               .settles = owed.id});
  }

  void answer_waiters() {
    if (in_doubt_) return;
    waiters_.remove_if([this](const msg::await_results& waiter) {
      const bool arrived =
          std::ranges::none_of(waiter.of, [&](item_id x) { return results_under_way_.contains(x); });
      if (arrived) waiter.answer({});
      return arrived;
    });
  }

  courier_actor::pointer self_;
  context_ptr shared_;
  std::map<handover_id, bool> under_way_;     ///< True for a result.
  std::multiset<item_id> results_under_way_;  ///< By the items that they came from.
  std::set<handover_id> found_;  ///< By the latest look at the store. The writer's word of them may follow.
  std::list<msg::await_results> waiters_;
  bool in_doubt_ = true;  ///< The store may have something that is not under way.
  bool will_look_ = false;
};

}  // namespace

courier_actor::behavior_type courier_behavior(courier_actor::pointer self, context_ptr shared) {
  abort_if_it_throws(self);
  const auto state = std::make_shared<courier>(self, std::move(shared));
  return {[state](const msg::carry& x) { state->take(x); },
          [state](const msg::carried& x) { state->hear(x); },
          [state](msg::await_results& x) { state->add_waiter(std::move(x)); },
          [state](msg::tick) { state->look_again(); }};
}

}  // namespace headway::actors
