// Passes each request to the actor that it is for.
#include "actors/engine.hpp"

#include <utility>

#include <caf/actor_system.hpp>
#include <caf/send.hpp>
#include <fmt/core.h>

#include "actors/runtime/context.hpp"
#include "store/base/ensure.hpp"

namespace headway {
namespace {

namespace msg = actors::msg;

/// The lane's actor, or null after the reply has been told that there is none.
template <class T>
const actors::lane_actor* lane_or_refuse(const actors::context& shared, const lane_name& lane,
                                         const reply<T>& answer) {
  if (const actors::lane_entry* found = shared.lanes.find(lane)) return &found->actor;
  answer(refuse(refusal_code::not_found, fmt::format("there is no lane {}", lane.value)));
  return nullptr;
}

/// The same for a request that is no inspection, which an engine that has failed refuses too.
template <class T>
const actors::lane_actor* working_lane_or_refuse(const actors::context& shared, const lane_name& lane,
                                                 const reply<T>& answer) {
  if (!shared.failed) return lane_or_refuse(shared, lane, answer);
  answer(actors::engine_has_failed());
  return nullptr;
}

}  // namespace

std::vector<const lane_policy*> engine::lanes() const {
  std::vector<const lane_policy*> all;
  for (const actors::lane_entry* each : context_->lanes.all()) all.push_back(&each->policy());
  return all;
}

const lane_policy* engine::find_lane(const lane_name& name) const {
  return context_->policy_of(name);
}

time_point engine::now() const {
  return context_->now();
}

store::backend& engine::store() const {
  return *context_->store;
}

serial engine::draw_serials(serial count) const {
  return context_->ledger->serials().draw(count);
}

void engine::submit(const lane_name& lane, std::optional<lineage_key> key, rules::command asked,
                    reply<rules::answer> answer) const {
  const actors::lane_actor* to = working_lane_or_refuse(*context_, lane, answer);
  if (!to) return;
  // A replay must find the mark of what starts at most once.
  if (const auto* arrival = std::get_if<rules::enqueue>(&asked);
      !key && arrival && arrival->facts.once && !arrival->facts.delivery_id.empty())
    key = {fmt::format("alone:{}/{}", arrival->facts.source, arrival->facts.delivery_id)};
  const bool alone = !key;
  if (alone) key = {fmt::format("alone:{}-{}", context_->ledger->serials().draw(), context_->key_suffix)};
  caf::anon_send(*to, msg::submit{std::move(*key), std::move(asked), std::move(answer), alone});
}

void engine::claim(claim_request asked, reply<grant> answer) const {
  if (!working_lane_or_refuse(*context_, asked.lane, answer)) return;
  // The supervisor ends the wait of a claim that its worker repeats.
  if (!asked.wait.give_up.stop_possible()) asked.wait.give_up = {};
  caf::anon_send(context_->supervisor, msg::claim{std::move(asked), std::move(answer)});
}

void engine::heartbeat(heartbeat_request asked, reply<heartbeat_reply> answer) const {
  if (working_lane_or_refuse(*context_, asked.lane, answer))
    caf::anon_send(context_->supervisor, msg::heartbeat{std::move(asked), std::move(answer)});
}

void engine::finish(finish_request asked, reply<std::vector<member_result>> answer) const {
  ensure(!asked.reports.empty(), "a finish has a report");
  if (working_lane_or_refuse(*context_, asked.lane, answer))
    caf::anon_send(context_->supervisor, msg::finish{std::move(asked), std::move(answer)});
}

void engine::set_paused(const lane_name& lane, bool paused, reply<void> answer) const {
  if (const auto* to = lane_or_refuse(*context_, lane, answer))
    caf::anon_send(*to, msg::set_paused{paused, std::move(answer)});
}

void engine::override_group(const lane_name& lane, std::string name, overrides_edit edit,
                            reply<void> answer) const {
  if (const auto* to = working_lane_or_refuse(*context_, lane, answer))
    caf::anon_send(*to, msg::override_group{std::move(name), std::move(edit), std::move(answer)});
}

void engine::inspect_groups(const lane_name& lane, group_query query, reply<groups_reading> answer) const {
  if (const auto* to = lane_or_refuse(*context_, lane, answer))
    caf::anon_send(*to, actors::inspect_groups{std::move(query), std::move(answer)});
}

void engine::save(store::transaction changes, reply<void> answer) const {
  caf::anon_send(context_->writer, msg::save{std::move(changes), std::move(answer)});
}

void engine::inspect_lane(const lane_name& lane, lineage_query query, reply<lane_reading> answer) const {
  if (const auto* to = lane_or_refuse(*context_, lane, answer))
    caf::anon_send(*to, actors::inspect_lane{std::move(query), std::move(answer)});
}

void engine::inspect_lineage(const lane_name& lane, lineage_key key, reply<lineage_reading> answer) const {
  if (const auto* to = lane_or_refuse(*context_, lane, answer))
    caf::anon_send(*to, actors::inspect_lineage{std::move(key), std::move(answer)});
}

void engine::inspect_supervisor(lease_query query, reply<supervisor_reading> answer) const {
  caf::anon_send(context_->supervisor, actors::inspect_supervisor{std::move(query), std::move(answer)});
}

void engine::inspect_writer(reply<writer_reading> answer) const {
  caf::anon_send(context_->writer, actors::inspect_writer{{}, std::move(answer)});
}

void engine::kill_lineage(const lane_name& lane, lineage_key key) const {
  caf::anon_send(context_->lanes.at(lane), msg::kill{std::move(key)});
}

}  // namespace headway
