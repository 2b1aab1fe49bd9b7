#include "actors/storage/courier.hpp"

#include <algorithm>
#include <deque>
#include <list>
#include <map>
#include <utility>

#include <caf/send.hpp>

#include "actors/read_store.hpp"
#include "actors/rules/handover.hpp"
#include "actors/rules/status/standing.hpp"
#include "actors/runtime/fatal.hpp"
#include "actors/runtime/timing.hpp"
#include "actors/storage/writer.hpp"
#include "store/base/log.hpp"
#include "store/format/body.hpp"

namespace headway::actors {
namespace {

/// What the store still has is read a page at a time. A result may be as large as `max_body`.
constexpr std::size_t results_per_page = 16;
constexpr std::size_t notices_per_page = 256;

bool takes_results(const lane_policy* lane) {
  return lane->kind == lane_kind::publication;
}

class courier {
public:
  courier(courier_actor::pointer self, context_ptr shared) : self_{self}, shared_{std::move(shared)} {}

  void take(const msg::carry& asked) {
    for (const handover& each : asked.committed) set_off(each, false);
  }

  void hear(const msg::carried& said) {
    const trip ended = trips_.at(said.id);
    if (said.status) {
      trips_.erase(said.id);
    } else {
      trips_.at(said.id).failed = true;
      look_again_later(said.status.error());
    }
    if (ended.in_page) {
      page_got_through_ = page_got_through_ || said.status;
      // If nothing of a page gets through, the next would fare no better.
      if (--left_in_page_ == 0 && !page_got_through_) unread_.clear();
    }
    go_on();
  }

  void add_waiter(msg::await_results asked) {
    waiters_.push_back(std::move(asked));
    go_on();
  }

  /// An arrival whose answer was lost may yet be committed. So a trip that has failed is made again only if
  /// the store still has its handover once the writer has done all that it was sent.
  void look_again() {
    will_look_ = false;
    self_->request(shared_->writer, caf::infinite, msg::commit{}).then([this](const msg::committed&) {
      // A trip has failed since the writer was asked, or it is not known what the store has.
      if (will_look_ || shared_->failed) return;
      std::erase_if(trips_, [](const auto& each) { return each.second.failed; });
      in_doubt_ = false;
      unread_.clear();
      from_.clear();
      for (const lane_entry* lane : shared_->lanes.all()) unread_.push_back(&lane->policy());
      std::ranges::stable_partition(unread_, takes_results);
      go_on();
    });
  }

private:
  struct trip {
    bool with_result = false;
    bool in_page = false;  ///< It was found in the store, and not heard of from the writer.
    bool failed = false;
  };

  void go_on() {
    while (left_in_page_ == 0 && !unread_.empty()) read_page();
    if (in_doubt_ || (!unread_.empty() && takes_results(unread_.front()))) return;
    waiters_.remove_if([this](const msg::await_results& waiter) {
      const bool arrived =
          std::ranges::none_of(waiter.of, [this](item_id x) { return carries_result_of(x); });
      if (arrived) waiter.answer({});
      return arrived;
    });
  }

  bool carries_result_of(item_id x) const {
    return std::any_of(trips_.lower_bound({x}), trips_.lower_bound({{x.value + 1}}),
                       [](const auto& each) { return each.second.with_result; });
  }

  void read_page() {
    const lane_policy* lane = unread_.front();
    const auto page = read_store(*shared_->store, [&](store::view& stored) {
      return stored.handovers(lane->name, from_, takes_results(lane) ? results_per_page : notices_per_page);
    });
    if (!page) {
      unread_.clear();
      look_again_later(page.error());
      return;
    }
    from_ = page->next.value_or("");
    if (!page->next) unread_.pop_front();
    page_got_through_ = false;
    for (const handover& each : page->found) set_off(each, true);
  }

  void look_again_later(const refusal& why) {
    in_doubt_ = true;
    for (const msg::await_results& each : std::exchange(waiters_, {})) each.answer(std::unexpected{why});
    if (!std::exchange(will_look_, true)) self_->delayed_send(self_, trouble_backoff, msg::tick{});
  }

  /// A lane that is no longer configured takes it too, and keeps it with its other items.
  void set_off(const handover& owed, bool in_page) {
    const std::optional<lane_name> to = recipient_of(owed);
    const lane_policy* lane = to ? shared_->policy_of(*to) : nullptr;
    if (to && (!lane || takes_results(lane) != owed.result.has_value())) {
      spdlog::debug("lane {} cannot take what item {} has for it", owed.id.to.value,
                    to_string(owed.id.about));
      return;
    }
    if (!trips_.try_emplace(owed.id, trip{owed.result.has_value(), in_page}).second) return;
    left_in_page_ += in_page ? 1 : 0;

    const reply<void> ended{[self = courier_actor{self_}, id = owed.id](result<void> status) {
      caf::anon_send(self, msg::carried{id, std::move(status)});
    }};
    const result<std::optional<item>> told = to ? item_to_tell_of(owed) : std::nullopt;
    if (!told)
      ended(std::unexpected{told.error()});
    else if (*told)
      deliver({owed.id, owed.result, **told}, *to, ended);
    else
      self_->send(shared_->writer, msg::save{{store::handover_removal{owed.id}}, ended});
  }

  /// Nothing for a notice by a restore, if nobody takes the lane's notices.
  std::optional<lane_name> recipient_of(const handover& owed) const {
    return owed.id.to == owed.about.lane ? shared_->policy_of(owed.id.to)->notices_to : owed.id.to;
  }

  /// Nothing if the handover is needless.
  result<std::optional<item>> item_to_tell_of(const handover& owed) const {
    const item& x = owed.about;
    if (rules::is_for_status(owed)) return rules::testimony_of(x) ? std::optional{x} : std::nullopt;
    if (owed.result || x.state != item_state::superseded || !rules::speaks_for_a_head(x)) return x;
    return read_store(*shared_->store, [&](store::view& stored) {
      return rules::subject_of_notice(x, stored.with_head(x.lane, x.key, x.facts.head));
    });
  }

  void deliver(const handover& owed, const lane_name& to, const reply<void>& ended) {
    const auto settings = shared_->settings.get();
    const handover_forms& forms = settings->forms;
    const auto& describe = rules::is_for_status(owed) ? forms.order_status : forms.describe;
    const std::string payload = owed.result ? owed.result->payload : describe(owed.about);
    lineage_key key = rules::destination_of(owed);
    item_facts facts = rules::facts_of(owed, *shared_->policy_of(to));
    if (std::string own = forms.group_of(to, key, facts, payload); !own.empty()) facts.group = std::move(own);
    reply<rules::answer> arrived{[ended](result<rules::answer> said) {
      ended(said ? result<void>{} : std::unexpected{std::move(said.error())});
    }};
    self_->send(shared_->lanes.at(to),
                msg::submit{.key = std::move(key),
                            .asked = rules::arrival_of(owed, std::move(facts), pack_body(payload)),
                            .answer = std::move(arrived),
                            .settles = owed.id});
  }

  courier_actor::pointer self_;
  context_ptr shared_;
  std::map<handover_id, trip> trips_;  ///< Those under way, and those that have failed since the last look.
  std::list<msg::await_results> waiters_;
  bool in_doubt_ = true;  ///< The store may have something that the look under way will not find.
  bool will_look_ = false;

  std::deque<const lane_policy*>
      unread_;        ///< By the look under way. Reports wait for results, so those go first.
  std::string from_;  ///< Where its next page begins.
  std::size_t left_in_page_ = 0;
  bool page_got_through_ = false;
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
