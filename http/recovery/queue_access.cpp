#include "http/recovery/queue_access.hpp"

#include <algorithm>

#include "actors/rules/coalescing/covering.hpp"
#include "actors/rules/coalescing/live_head.hpp"
#include "http/webhooks/inbox.hpp"
#include "http/webhooks/receive.hpp"
#include "http/webhooks/sign.hpp"

namespace headway::http {
namespace {

item_ptr failed_run_of(std::vector<item_ptr> runs) {
  std::erase_if(runs, [](const item_ptr& x) {
    return x->facts.role != item_role::replaceable || (x->state == item_state::superseded && !x->done());
  });
  const auto gave_up = [](const item_ptr& x) {
    return x->state == item_state::failed && !x->removed && !x->cancelled();
  };
  return !runs.empty() && std::ranges::all_of(runs, gave_up) ? std::ranges::max(runs, {}, &item::id)
                                                             : nullptr;
}

std::optional<std::string> last_base_of(std::vector<item_ptr> same_head) {
  std::erase_if(same_head, [](const item_ptr& x) {
    return x->facts.role != item_role::replaceable || x->facts.base.empty() ||
           (x->state == item_state::superseded && !x->done());
  });
  if (same_head.empty()) return std::nullopt;
  return std::ranges::max(same_head, {}, &item::id)->facts.base;
}

bool has_webhooks(store::view& stored, const lane_name& lane, const lineage_key& key) {
  constexpr std::size_t latest = 4;
  return std::ranges::any_of(
      stored.list({.lanes = std::vector{lane}, .key = key, .limit = latest}).items,
      [](const item_ptr& x) { return !x->facts.delivery_id.starts_with(polled_push_prefix); });
}

class engine_access final : public queue_access {
public:
  engine_access(const async_engine& queue, std::string source_name)
      : queue_{queue}, source_{std::move(source_name)} {}

  void follow_repository(delivery& made) override { http::follow_repository(queue_.names(), made); }

  task<result<pull_standing>> standing_of(lane_name lane, lineage_key key, std::string head) override {
    co_return co_await queue_.read([&](store::view& stored) {
      const rules::lineage state{*queue_.queue().find_lane(lane), key, stored.lineage(lane, key)};
      const std::vector<item_ptr> same_head = stored.with_head(lane, key, head);
      const rules::head_coverage found = rules::coverage_of(state, head, same_head);
      return pull_standing{.current = found.current || found.ignored,
                           .failed = found.current ? failed_run_of(same_head) : nullptr,
                           .open = rules::is_open(state),
                           .told_at = rules::last_told(state),
                           .base = last_base_of(same_head),
                           .has_webhooks = !found.current && has_webhooks(stored, lane, key)};
    });
  }

  task<result<std::set<lane_name>>> lanes_with(std::string delivery_id) override {
    co_return co_await queue_.read([&](store::view& stored) {
      std::set<lane_name> lanes;
      for (const item_ptr& x : stored.list({.delivery_id = delivery_id}).items)
        if (x->facts.source == source_) lanes.insert(x->lane);
      return lanes;
    });
  }

  task<result<void>> enqueue(std::vector<delivery> made) override {
    const auto decided = co_await http::enqueue(queue_, std::move(made));
    co_return decided ? result<void>{} : std::unexpected{decided.error()};
  }

  task<result<void>> try_again(item_ptr failed) override {
    const rules::retry asked{.id = failed->id, .only_from = item_state::failed, .automatic = true};
    const auto decided = co_await queue_.submit(failed->lane, failed->key, asked);
    co_return decided ? result<void>{} : std::unexpected{decided.error()};
  }

  task<result<std::string>> load_note(std::string name) override {
    co_return co_await queue_.read([&](store::view& stored) { return stored.find_note(name).value_or(""); });
  }

  task<result<void>> store_note(std::string name, std::string text) override {
    store::note_change note{std::move(name), std::move(text)};
    co_return co_await queue_.save(std::move(note));
  }

private:
  const async_engine& queue_;
  std::string source_;
};

}  // namespace

std::unique_ptr<queue_access> access_to(const async_engine& queue, std::string source_name) {
  return std::make_unique<engine_access>(queue, std::move(source_name));
}

std::vector<delivery> deliveries_of(const source& from, webhook told, time_point now,
                                    std::string_view asked_as) {
  const result<request> message = signed_request(from, std::move(told), now);
  const auto name_it = [asked_as](event_view& event) { event.asked_as = asked_as; };
  auto made = message ? receive(from, *message, true, now, name_it) : std::unexpected{message.error()};
  if (!made) return {};
  for (delivery& each : *made) each.reopens_completed = false;
  return std::move(*made);
}

std::unexpected<api_error> not_stored(const refusal& why) {
  return std::unexpected{api_error{api_error::away, why.detail}};
}

}  // namespace headway::http
