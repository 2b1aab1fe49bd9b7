#include "actors/lane/actor.hpp"

#include <utility>

#include <fmt/core.h>

#include "actors/lane/claims.hpp"
#include "actors/lane/group_listing.hpp"
#include "actors/lane/lineage_pool.hpp"
#include "actors/runtime/fatal.hpp"

namespace headway::actors {
namespace {

class lane_state {
public:
  lane_state(lane_actor::pointer self, context_ptr shared, const lane_entry& lane,
             std::shared_ptr<rules::turn_queue> ready, bool paused)
      : self_{self},
        shared_{std::move(shared)},
        lane_{lane},
        activity_{self},
        turns_{std::move(ready)},
        lineages_{self, shared_, lane},
        claims_{self, *shared_, lane, lineages_, *turns_, paused} {}

  template <class Message>
  void receive(Message& message) {
    activity_.count();
    handle(message);
    claims_.serve_waiting();
  }

  lane_reading read(const lineage_query& query) const {
    const time_point now = shared_->now();
    const auto age = [&](time_point since) {
      return std::max(duration{}, std::chrono::floor<duration>(now - since));
    };
    std::ignore = turns_->has_due(now);
    lane_reading out{activity_.read(),
                     lineages_.size(),
                     turns_->lineages_with_work(),
                     turns_->oldest_ready().transform(age),
                     claims_.waiting(),
                     claims_.last_claim_at(),
                     lineages_.read(query),
                     claims_.next_timer()};
    out.actor.restarts = lineages_.restarts();
    if (const rules::turn_group* group = query.key ? turns_->group_of(*query.key) : nullptr)
      out.blocked = turns_->blockage_of(*group, now);
    return out;
  }

  groups_reading read(const group_query& query) const {
    std::ignore = turns_->has_due(shared_->now());
    return read_groups(*turns_, query, shared_->now());
  }

  void pass_on(inspect_lineage& asked) {
    if (const lineage_actor* running = lineages_.find(asked.query))
      self_->send(*running, std::move(asked));
    else
      asked.answer(
          refuse(refusal_code::not_found, fmt::format("no actor is running for {}", asked.query.value)));
  }

private:
  void handle(msg::submit& asked) {
    const auto start = asked.new_lineage ? lineage_start::empty : lineage_start::from_store;
    const lineage_actor& lineage = lineages_.engage(asked.key, start);
    self_->send(lineage, std::move(asked));
  }

  void handle(const msg::settled& said) {
    if (said.load) turns_->update(said.key, *said.load, shared_->now());
    lineages_.hear(said);
    for (const item_ptr& each : said.untrusted) claims_.note_untrusted(each);
    if (said.declined) claims_.pass_over(said.key, said.declined->troubled);
  }

  void handle(const caf::down_msg& down) {
    if (const auto death = lineages_.replace(down)) claims_.pass_over(death->key, death->repeated);
  }

  void handle(const msg::kill& asked) {
    if (const lineage_actor* running = lineages_.find(asked.key))
      self_->send_exit(*running, caf::exit_reason::kill);
  }

  void handle(msg::tick) {
    claims_.end_waits();
    lineages_.stop_idle();
  }

  void handle(const msg::configure& asked) {
    if (asked.policy != &lane_.policy()) turns_->configure(*asked.policy, shared_->now());
    lane_.adopt(asked.policy);
    asked.answer({});
  }

  void handle(msg::claim& asked) { claims_.add(std::move(asked)); }
  void handle(msg::proposal& said) { claims_.hear(std::move(said)); }
  void handle(const msg::withdrawal& asked) { claims_.give_back(asked.key); }
  void handle(const msg::set_paused& asked) { claims_.set_paused(asked); }
  void handle(const msg::lock_free& said) { turns_->open_line(said.lock); }
  void handle(const msg::hold& asked) { claims_.hold(asked); }
  void handle(const msg::override_group& asked) { claims_.override_group(asked); }

  lane_actor::pointer self_;
  context_ptr shared_;
  const lane_entry& lane_;
  activity activity_;
  std::shared_ptr<rules::turn_queue> turns_;
  lineage_pool lineages_;
  lane_claims claims_;
};

}  // namespace

lane_actor::behavior_type lane_behavior(lane_actor::pointer self, context_ptr shared, const lane_entry* lane,
                                        std::shared_ptr<rules::turn_queue> ready, bool paused) {
  abort_if_it_throws(self);
  const auto host = std::make_shared<lane_state>(self, std::move(shared), *lane, std::move(ready), paused);
  // CAF keeps this handler after the actor has ended, so it must not keep the state alive.
  self->set_down_handler([state = host.get()](caf::down_msg& down) { state->receive(down); });
  return {[host](msg::submit& x) { host->receive(x); },
          [host](msg::claim& x) { host->receive(x); },
          [host](msg::proposal& x) { host->receive(x); },
          [host](msg::withdrawal& x) { host->receive(x); },
          [host](msg::settled& x) { host->receive(x); },
          [host](msg::configure& x) { host->receive(x); },
          [host](msg::set_paused& x) { host->receive(x); },
          [host](msg::hold& x) { host->receive(x); },
          [host](msg::override_group& x) { host->receive(x); },
          [host](const inspect_groups& x) { x.answer(host->read(x.query)); },
          [host](msg::lock_free& x) { host->receive(x); },
          [host](msg::tick& x) { host->receive(x); },
          [host](msg::kill& x) { host->receive(x); },
          [host](const inspect_lane& x) { x.answer(host->read(x.query)); },
          [host](inspect_lineage& x) { host->pass_on(x); }};
}

}  // namespace headway::actors
