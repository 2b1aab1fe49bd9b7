#include "actors/lineage/outbox.hpp"

#include <caf/typed_event_based_actor.hpp>

#include "actors/rules/schedule.hpp"

namespace headway::actors {

outbox::outbox(lineage_actor::pointer self, const context& shared, const lane_entry& lane,
               const lineage_key& key)
    : self_{self}, shared_{shared}, lane_{lane}, key_{key} {}

void outbox::answer(const job& done, result<rules::answer> decided) {
  dismiss(done);
  if (done.visit() && decided) needs_lock_ = std::move(decided->needs_lock);
  if (done.visit())
    declined_ = {.troubled = !decided || done.fails_open()};
  else
    answers_.emplace_back(done.answer, std::move(decided));
}

void outbox::dismiss(const job& done) {
  handled_ += done.from_lane ? 1 : 0;
  has_news_ = true;
}

void outbox::flush(const std::optional<rules::lineage>& state, bool idle) {
  if (!std::exchange(has_news_, false)) return;
  msg::settled now{.key = key_,
                   .handled = handled_,
                   .idle = idle,
                   .declined = std::exchange(declined_, std::nullopt),
                   .untrusted = std::exchange(untrusted_, {})};
  if (state) {
    msg::holding held = holding_of(*state);
    leased_ = held.items.size();
    now.load = rules::load_of(*state);
    now.items = state->size();
    // A visit that could supersede nothing has met an item which the stored one does not expect.
    if (!needs_lock_.empty() && now.load->next) now.load->next->lock = std::exchange(needs_lock_, {});
    if (told_supervisor_ != held.items) {
      told_supervisor_ = held.items;
      self_->send(shared_.supervisor, std::move(held));
    }
  }
  self_->send(lane_.actor, std::move(now));
  for (auto& [to, decided] : std::exchange(answers_, {})) to(std::move(decided));
}

msg::holding holding_of(const rules::lineage& state) {
  msg::holding held{state.policy().name, state.key(), {}};
  for (const item_ptr& each : state.leased()) {
    const auto stale = rules::staleness_of(state, each);
    held.items.push_back({each, each->cancelled() || stale,
                          stale && stale->cover && stale->cover->facts.role == item_role::closing});
  }
  if (state.record().next) held.next_lock = state.record().next->lock;
  return held;
}

}  // namespace headway::actors
