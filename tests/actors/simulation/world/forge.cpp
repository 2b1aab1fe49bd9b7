#include "tests/actors/simulation/world/forge.hpp"

#include <algorithm>

#include "store/format/body.hpp"

namespace headway::sim {
namespace {

std::int64_t seconds_in(auto span) {
  return std::chrono::floor<std::chrono::seconds>(span).count();
}

}  // namespace

forge::forge(const scene& in, network& wire)
    : in_{in}, wire_{wire}, began_{seconds_in(in.server.now().time_since_epoch())} {
  for (int n = in_.roll.between(2, 6); n > 0; --n)
    pulls_.push_back(
        {.at = {{std::string{n % 3 == 2 ? arrival_lane : source_lane}}, {fmt::format("pr-{}", n)}},
         .source = std::string{in_.roll.one_in(2) ? verified_source : "trusted"},
         .truth = {in_.roll, any_habits(in_.roll)},
         .fans_out = in_.roll.one_in(3)});
}

void forge::act() {
  pull_request& pull = in_.roll.member_of(pulls_);
  for (int count = in_.roll.one_of({1, 1, 2, 4}); count > 0; --count) {
    if (in_.roll.one_in(8))
      announce(pull, {.event = "comment"});
    else if (in_.roll.one_in(8))
      give_command(pull);
    else if (!pull.truth.can_be_ordered(true) && in_.roll.one_in(6))
      stray_event(pull);
    else
      for (item_facts& each : pull.truth.change(second())) announce(pull, std::move(each));
  }
}

/// A barrier, or one that a rule has made replaceable.
void forge::give_command(pull_request& pull) {
  item_facts facts = pull.truth.command(second());
  if (facts.version && in_.roll.one_in(3)) {
    facts.role = item_role::replaceable;
    facts.work = "pull_request";
    facts.command = true;
  }
  announce(pull, std::move(facts));
}

std::int64_t forge::second() const {
  return began_ + seconds_in(in_.server.elapsed());
}

/// Another event type, or a version that cannot be compared with the pull request's own.
void forge::stray_event(const pull_request& pull) {
  item_facts facts{.role = item_role::replaceable, .event = in_.roll.one_of({"pull_request", "build"})};
  const std::int64_t nearby = events_ / 4 + in_.roll.between(0, 2);
  constexpr std::int64_t ten_years = std::int64_t{3650} * 24 * 3600;
  facts.version =
      in_.roll.one_of<std::optional<item_version>>({{}, nearby, timestamp{began_ + ten_years + nearby}});
  announce(pull, facts);
  facts.stage = in_.roll.one_of({run_stage::ended, run_stage::held});
  announce(pull, std::move(facts));
}

void forge::announce(const pull_request& pull, item_facts facts) {
  facts.source = pull.source;
  facts.delivery_id = fmt::format("event-{}", events_++);
  const packed_body body = pack_body(body_for(facts, {}));
  const rules::enqueue sent{
      .facts = std::move(facts),
      .body = body,
      .delay = in_.roll.one_in(12) ? in_.roll.up_to(std::chrono::seconds{3}) : duration{},
      .reopens_completed = in_.roll.one_in(2)};
  for (const std::string_view lane : {source_lane, arrival_lane})
    if (pull.fans_out || lane == pull.at.first.value) wire_.post({{std::string{lane}}, pull.at.second}, sent);
}

void forge::ask(const item& about, reply<live_pull> answer) {
  questions_.emplace_back(address{about.lane, about.key}, std::move(answer));
}

void forge::answer_one(bool may_fail) {
  if (questions_.empty()) return;
  std::swap(in_.roll.member_of(questions_), questions_.back());
  const auto [about, answer] = std::move(questions_.back());
  questions_.pop_back();
  const pull_request& pull =
      *std::ranges::find(pulls_, about.second, [](const pull_request& x) { return x.at.second; });
  if (may_fail && in_.roll.one_in(5))
    answer(refuse(refusal_code::unavailable, "the forge is down"));
  else
    answer(pull.truth.live(may_fail ? in_.roll.one_of({0, 0, 1, 3}) : 0));
}

}  // namespace headway::sim
