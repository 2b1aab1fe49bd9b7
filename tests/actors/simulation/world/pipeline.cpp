#include "tests/actors/simulation/world/pipeline.hpp"

#include <algorithm>

#include "store/format/body.hpp"

namespace headway::sim {
namespace {

/// How far a run id may be from the order in which runs report.
constexpr int run_id_spread = 12;

}  // namespace

pipeline::pipeline(const scene& in, network& wire, workers& crew) : in_{in}, wire_{wire}, crew_{crew} {
  for (const char* key : {"acme/app#1", "acme/app#2", "acme/app#3"})
    targets_.push_back({{{std::string{publication_lane}}, {key}}});
}

address pipeline::now_at(const target& of) const {
  return {in_.names.now(publication_lane), of.at.second};
}

review_tuple pipeline::some_tuple(target& of) const {
  if (in_.roll.one_in(4)) {
    const auto [revision, generation] = of.tuples.back();
    of.tuples.push_back(in_.roll.one_in(2) ? review_tuple{revision + 1, 1}
                                           : review_tuple{revision, generation + 1});
  }
  const std::size_t back = in_.roll.one_of({1, 1, 1, 1, 1, 2, 3});
  return of.tuples[of.tuples.size() - std::min(back, of.tuples.size())];
}

producer pipeline::some_run() {
  return {std::to_string(++runs_ + in_.roll.between(0, run_id_spread)), in_.roll.between(1, 2)};
}

void pipeline::post(const target& to, const review_tuple& tuple, const producer& made_by) {
  const std::string delivery_id = in_.roll.one_in(4) ? "" : fmt::format("result-{}", ++runs_);
  wire_.post(to.at,
             rules::publish{{.delivery_id = delivery_id}, pack_body(body_for({}, made_by)), tuple, made_by});
}

void pipeline::publish() {
  target& to = in_.roll.member_of(targets_);
  const review_tuple tuple = some_tuple(to);
  for (int count = in_.roll.between(1, 2); count > 0; --count) post(to, tuple, some_run());
}

void pipeline::import_rows() {
  dice& roll = in_.roll;
  workers::job batch{in_.names.now(publication_lane), {fmt::format("old-lease-{}", ++runs_)}};
  const duration expires_in = min_lease + roll.up_to(std::chrono::seconds{4});
  for (target& to : std::span{targets_}.subspan(1)) {
    rules::import_rows asked;
    for (int count = roll.between(1, 4); count > 0; --count) {
      // An attempt of its own keeps each legacy key apart from every other name of a run.
      const producer made_by{some_run().run_id, runs_ + 2};
      using enum item_state;
      asked.rows.push_back(
          {.legacy_key =
               fmt::format("{}@publish:{}:{}", to.at.second.value, made_by.run_id, made_by.run_attempt),
           .body = pack_body(body_for({}, made_by)),
           .tuple = roll.one_in(8) ? std::nullopt : std::optional{some_tuple(to)},
           .made_by = made_by,
           .state = roll.one_of({pending, pending, pending, pending, parked, processing, failed, completed}),
           .attempts = roll.between(0, 2),
           .received_at = in_.server.now() - roll.up_to(std::chrono::hours{1}),
           .lease = batch.token,
           .expires_in = expires_in});
      if (asked.rows.back().state == processing) batch.members.push_back(asked.rows.back().legacy_key);
    }
    wire_.post(to.at, std::move(asked));
  }
  if (!batch.members.empty()) crew_.inherit(std::move(batch));
}

void pipeline::reconcile() {
  const address at = now_at(in_.roll.member_of(targets_));
  in_.submit(at, rules::reconcile{in_.roll.below(4) + 1});
}

void pipeline::set_fence() {
  in_.submit(now_at(targets_.back()), rules::set_fence{some_tuple(targets_.back())});
}

void pipeline::publish_the_highest() {
  for (const target& each : targets_)
    post(each, each.tuples.back(), {std::to_string(runs_ + run_id_spread + 1)});
}

void pipeline::check_the_highest_are_published() const {
  for (const target& each : targets_) {
    const lineage_model& lineage = in_.check.lineages().at(now_at(each));
    in_.out.require(
        lineage.published.contains(each.tuples.back()) || lineage.skipped.contains(each.tuples.back()),
        "the highest tuple is published, unless a worker has retired it", each.at.second.value);
  }
}

}  // namespace headway::sim
