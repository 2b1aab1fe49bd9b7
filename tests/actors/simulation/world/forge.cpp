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
         .source = std::string{in_.roll.one_in(4) ? verified_source : "trusted"},
         .orderly = !in_.roll.one_in(3)});
}

void forge::act() {
  pull_request& pull = in_.roll.member_of(pulls_);
  for (int count = in_.roll.one_of({1, 1, 2, 4}); count > 0; --count) {
    if (in_.roll.one_in(5))
      chatter(pull);
    else if (!pull.orderly && in_.roll.one_in(6))
      stray_event(pull);
    else
      change(pull);
  }
}

timestamp forge::stamp(pull_request& pull) const {
  const std::int64_t now = began_ + seconds_in(in_.server.elapsed());
  const bool crowded = pull.events_at_that_time >= (pull.orderly ? 2 : 6);
  const std::int64_t time = std::max(now, pull.updated_at + (crowded ? 1 : 0));
  pull.events_at_that_time = std::exchange(pull.updated_at, time) == time ? pull.events_at_that_time + 1 : 1;
  return {time};
}

void forge::change(pull_request& pull) {
  item_facts facts{.role = item_role::replaceable, .event = "pull_request", .version = stamp(pull)};
  const std::string new_head = fmt::format("c{}", events_);
  if (pull.heads.empty()) {
    pull.heads.push_back(new_head);
  } else if (!pull.open) {
    facts.reopens = true;
  } else if (in_.roll.one_in(6)) {
    facts.role = item_role::closing;
  } else {
    facts.before = pull.heads.back();
    // A force-push goes back to one of the last few heads.
    const std::size_t back = in_.roll.one_of({0, 0, 0, 0, 2, 2, 3});
    const bool forced =
        back > 0 && back <= pull.heads.size() && pull.heads[pull.heads.size() - back] != facts.before;
    pull.heads.push_back(forced ? pull.heads[pull.heads.size() - back] : new_head);
  }
  pull.open = facts.role != item_role::closing;
  facts.head = pull.heads.back();
  if (pull.orderly) facts.number = events_;
  announce(pull, std::move(facts));
}

void forge::chatter(const pull_request& pull) {
  announce(pull, {.role = in_.roll.one_in(3) ? item_role::barrier : item_role::plain, .event = "comment"});
}

/// Another event type, or a version that cannot be compared with the pull request's own.
void forge::stray_event(const pull_request& pull) {
  item_facts facts{.role = item_role::replaceable, .event = in_.roll.one_of({"pull_request", "build"})};
  const std::int64_t nearby = events_ / 4 + in_.roll.between(0, 2);
  constexpr std::int64_t ten_years = std::int64_t{3650} * 24 * 3600;
  facts.version =
      in_.roll.one_of<std::optional<item_version>>({{}, nearby, timestamp{began_ + ten_years + nearby}});
  announce(pull, std::move(facts));
}

void forge::announce(const pull_request& pull, item_facts facts) {
  facts.source = pull.source;
  facts.delivery_id = fmt::format("event-{}", events_++);
  const packed_body body = pack_body(body_for(facts, {}));
  wire_.post(pull.at, rules::enqueue{
                          .facts = std::move(facts),
                          .body = body,
                          .delay = in_.roll.one_in(12) ? in_.roll.up_to(std::chrono::seconds{3}) : duration{},
                          .reopens_completed = in_.roll.one_in(2)});
}

void forge::ask(const item& about, reply<std::string> live_head) {
  questions_.emplace_back(address{about.lane, about.key}, std::move(live_head));
}

void forge::answer_one(bool may_fail) {
  if (questions_.empty()) return;
  std::swap(in_.roll.member_of(questions_), questions_.back());
  const auto [about, answer] = std::move(questions_.back());
  questions_.pop_back();
  const pull_request& pull = *std::ranges::find(pulls_, about, &pull_request::at);
  if (may_fail && in_.roll.one_in(5))
    answer(refuse(refusal_code::unavailable, "the forge is down"));
  else
    answer(pull.open ? pull.heads.back() : "");
}

}  // namespace headway::sim
