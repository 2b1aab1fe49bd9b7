// Starts the actors, gives them other settings, and stops them.
#include <algorithm>

#include <caf/all.hpp>
#include <fmt/format.h>

#include "actors/engine.hpp"
#include "actors/lane/actor.hpp"
#include "actors/read_store.hpp"
#include "actors/startup/recovery.hpp"
#include "actors/storage/courier.hpp"
#include "actors/storage/janitor.hpp"
#include "actors/storage/reader.hpp"
#include "actors/storage/writer.hpp"
#include "actors/supervisor/actor.hpp"
#include "store/base/log.hpp"
#include "store/leaving.hpp"

namespace headway {
namespace {

using actors::lane_directory;
using actors::lane_entry;

template <class Behavior>
auto spawn_for_store(caf::actor_system& system, Behavior behavior, const actors::context_ptr& shared) {
  return shared->options.own_threads ? system.spawn<caf::detached>(behavior, shared)
                                     : system.spawn(behavior, shared);
}

/// The settings' lanes, and after them those that still have something, if only a mark or a fence.
std::vector<lane_policy> with_stranded(std::vector<lane_policy> lanes, store::view& stored) {
  for (const auto& [name, record] : stored.lanes()) {
    if (std::ranges::count(lanes, name, &lane_policy::name) > 0) continue;
    const bool has_items = record.depth != lane_record{}.depth;
    if (has_items)
      spdlog::warn("lane {} is not configured, so its items are kept but neither handed out nor removed",
                   name.value);
    if (has_items || store::has_anything_to_move(stored, name))
      lanes.push_back({.name = name, .kind = record.kind, .configured = false});
  }
  return lanes;
}

/// A lane that a reload brings, and what the store still has of it. It has no items, or it would be running.
struct added_lane {
  lane_entry* entry;
  actors::recovered_lane stored;
};

std::vector<added_lane> prepare_lanes(actors::context& shared, store::view& stored,
                                      const std::vector<lane_policy>& wanted) {
  const std::map<lane_name, lane_record> records = stored.lanes();
  for (const lane_policy& lane : wanted)
    if (const auto found = records.find(lane.name); found != records.end())
      store::expect_kind(lane.name, found->second, lane.kind, shared.lanes.find(lane.name) == nullptr);
  std::vector<added_lane> added;
  for (const lane_policy& lane : wanted) {
    if (shared.lanes.find(lane.name)) continue;
    lane_entry& entry = shared.lanes.add(lane);
    added.push_back({&entry, actors::recover(stored, entry.policy(), shared.now())});
  }
  return added;
}

/// Tells each lane its policy, and then has the courier look for what was owed to a lane that is new.
void configure_lanes(actors::context& shared, const std::vector<lane_policy>& wanted, reply<void> answer) {
  const lane_directory::listing& all = shared.lanes.all();
  auto replies =
      fan_in<void>(all.size(), [answer = std::move(answer), courier = shared.courier](const auto&) {
        caf::anon_send(courier, actors::msg::tick{});
        answer({});
      });
  for (std::size_t n = 0; n < all.size(); ++n) {
    const auto found = std::ranges::find(wanted, all[n]->policy().name, &lane_policy::name);
    lane_policy next = found == wanted.end() ? all[n]->policy() : *found;
    next.configured = found != wanted.end();
    caf::anon_send(all[n]->actor,
                   actors::msg::configure{all[n]->keep(std::move(next)), std::move(replies[n])});
  }
}

}  // namespace

engine::engine(caf::actor_system& system, std::shared_ptr<store::backend> store, engine_options options)
    : system_{system}, context_{std::make_shared<actors::context>(std::move(options), std::move(store))} {
  const std::vector<lane_policy> configured = context_->settings.get()->lanes;
  std::map<lane_name, lane_kind> kinds;
  for (const lane_policy& lane : configured) kinds[lane.name] = lane.kind;
  context_->ledger = std::make_unique<store::ledger>(*context_->store, kinds);
  lane_directory::listing lanes;
  std::vector<actors::recovered_lane> resumed;
  store::view stored{*context_->store};
  for (lane_policy& lane : with_stranded(configured, stored)) {
    lanes.push_back(&context_->lanes.add(std::move(lane)));
    resumed.push_back(actors::recover(stored, lanes.back()->policy(), now()));
  }

  // An actor that acts by itself starts last, when all that it sends to is in the context.
  const actors::context_ptr shared = context_;
  context_->writer = spawn_for_store(system, actors::writer_behavior, shared);
  context_->reader = spawn_for_store(system, actors::reader_behavior, shared);
  context_->long_reader = spawn_for_store(system, actors::reader_behavior, shared);
  context_->courier = spawn_for_store(system, actors::courier_behavior, shared);
  std::vector<actors::msg::leased_item> leased;
  for (std::size_t n = 0; n < lanes.size(); ++n) {
    lanes[n]->actor =
        system.spawn(actors::lane_behavior, shared, lanes[n], resumed[n].ready, resumed[n].paused);
    std::ranges::move(resumed[n].leased, std::back_inserter(leased));
  }
  context_->lanes.publish(std::move(lanes));
  context_->supervisor = system.spawn<caf::lazy_init>(actors::supervisor_behavior, shared, std::move(leased));
  caf::anon_send(context_->supervisor, actors::msg::tick{});
  for (const lane_entry* lane : context_->lanes.all()) caf::anon_send(lane->actor, actors::msg::tick{});
  caf::anon_send(context_->courier, actors::msg::tick{});
  context_->janitor = system.spawn(actors::janitor_behavior, shared);
}

engine::~engine() {
  const auto stop = [](const auto& actor) { caf::anon_send_exit(actor, caf::exit_reason::user_shutdown); };
  stop(context_->janitor);
  stop(context_->courier);
  stop(context_->supervisor);
  for (const lane_entry* lane : context_->lanes.all()) stop(lane->actor);
  stop(context_->long_reader);
  stop(context_->reader);
  stop(context_->writer);
}

void engine::reconfigure(engine_settings changed, reply<void> answer) {
  result<std::vector<added_lane>> added = read_store(
      *context_->store, [&](store::view& stored) { return prepare_lanes(*context_, stored, changed.lanes); });
  if (!added) {
    answer(std::unexpected{std::move(added.error())});
    return;
  }
  store::transaction records;
  for (const added_lane& each : *added)
    records.emplace_back(store::lane_change{each.entry->policy().name, each.entry->policy().kind});

  // A new lane takes work only once the store has its kind.
  reply<void> go_on{[&system = system_, shared = context_, added = std::move(*added),
                     changed = std::move(changed), answer = std::move(answer)](result<void> saved) mutable {
    if (!saved) {
      answer(std::move(saved));
      return;
    }
    lane_directory::listing lanes = shared->lanes.all();
    for (const auto& [entry, stored] : added) {
      entry->actor = system.spawn(actors::lane_behavior, shared, entry, stored.ready, stored.paused);
      lanes.push_back(entry);
    }
    std::ranges::stable_sort(lanes, {}, [&](const lane_entry* lane) {
      return std::ranges::find(changed.lanes, lane->policy().name, &lane_policy::name) -
             changed.lanes.begin();
    });
    shared->lanes.publish(std::move(lanes));
    shared->settings.set(changed);
    configure_lanes(*shared, changed.lanes, std::move(answer));
  }};
  caf::anon_send(context_->writer, actors::msg::save{std::move(records), std::move(go_on)});
}

}  // namespace headway
