#include "tests/actors/simulation/world/on_call.hpp"

#include <vector>

namespace headway::sim {
namespace {

std::vector<const item*> items_where(const checker& check, const auto& matches) {
  std::vector<const item*> found;
  for (const auto& [where, lineage] : check.lineages())
    for (const item& x : lineage.items())
      if (!x.removed && matches(x)) found.push_back(&x);
  return found;
}

}  // namespace

void on_call::act_on_an_item() {
  const bool only_live = in_.roll.one_in(2);
  const auto listed = items_where(in_.check, [&](const item& x) { return x.live() || !only_live; });
  if (listed.empty()) return;
  const item& x = *in_.roll.member_of(listed);
  in_.submit({x.lane, x.key}, in_.roll.one_of<rules::command>({rules::retry{x.id}, rules::retry{x.id, true},
                                                               rules::park{x.id}, rules::cancel{x.id}}));
}

void on_call::stop_a_run() {
  const auto running = items_where(in_.check, [](const item& x) { return x.lease.has_value(); });
  if (running.empty()) return;
  const item& x = *in_.roll.member_of(running);
  in_.submit({x.lane, x.key}, rules::cancel{.id = x.id, .running = true});
}

/// Any change has the lineages load themselves again. These leave the checker's picture true.
void on_call::reload(bool drops_lanes) {
  if (std::exchange(reloading_, true)) return;
  engine_settings next = in_.server.options;
  for (lane_policy& lane : next.lanes) {
    lane.keep_output = in_.roll.one_of<std::size_t>({4, 16, 64});
    lane.subject = in_.roll.one_of({"", "", "second"});
  }
  std::erase_if(next.lanes, [&](const lane_policy& lane) {
    return drops_lanes && (lane.name == in_.names.other || lane.name.value == outcome_lane) &&
           in_.roll.one_in(2);
  });
  in_.server->reconfigure(std::move(next), reply<void>{[this](const result<void>& done) {
                            reloading_ = false;
                            if (done) in_.out.saw("the settings were reloaded");
                          }});
}

void on_call::rename_a_lane() {
  std::swap(in_.names.in_use, in_.names.other);
  ++in_.names.count;
  reload(true);
}

void on_call::set_paused(const lane_name& lane, bool paused) {
  in_.check.set_surely_paused(lane, false);
  in_.server->set_paused(
      lane, paused,
      reply<void>{[this, lane, paused, number = ++pause_requests_[lane]](const result<void>& done) {
        if (!done || !paused || number != pause_requests_[lane]) return;
        in_.check.set_surely_paused(lane, true);
        in_.out.saw("a lane was paused");
      }});
}

void on_call::retry_the_parked() {
  for (const item* x : items_where(in_.check, [](const item& x) { return x.state == item_state::parked; }))
    in_.submit({x->lane, x->key}, rules::retry{x->id});
}

}  // namespace headway::sim
