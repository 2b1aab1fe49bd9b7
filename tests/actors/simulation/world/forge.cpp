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
         .fans_out = in_.roll.one_in(3),
         .fork_of = in_.roll.one_of({"", "", "mate", "guest"}),
         .locks_one_in = in_.roll.one_of({0, 1, 4}),
         .once_one_in = in_.roll.one_of({0, 0, 3})});
}

void forge::act() {
  pull_request& pull = in_.roll.member_of(pulls_);
  for (int count = in_.roll.one_of({1, 1, 2, 4}); count > 0; --count) {
    if (in_.roll.one_in(8))
      announce(pull, {.event = "comment", .number = 1});
    else if (in_.roll.one_in(8))
      give_command(pull);
    else if (!pull.truth.can_be_ordered(true) && in_.roll.one_in(6))
      stray_event(pull);
    else if (auto found = pull.truth.polled(); found && in_.roll.one_in(6))
      announce(pull, std::move(*found));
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

/// A comment names neither its head nor where that lies.
void forge::give_people(const pull_request& pull, item_facts& facts) const {
  facts.is_public = true;
  if (facts.event == "comment") {
    facts.origin = head_origin::untold;
    facts.commenter = in_.roll.one_of<account>({{"guest"}, {"mate"}, {.name = "owner", .writer = true}});
    // It may have been in `trusted` until now.
    if (!facts.commenter->writer && in_.roll.one_in(4))
      facts.commenter->writer = facts.commenter->by_settings = true;
    if (facts.role == item_role::plain && in_.roll.one_in(2)) {
      facts.order = comment_order::allow;
      facts.ordered_head = pull.truth.true_head();
    }
  } else if (facts.tells_state) {
    facts.origin = pull.fork_of.empty() ? head_origin::own : head_origin::fork;
    facts.fork_owner = {pull.fork_of};
  }
}

void forge::announce(const pull_request& pull, item_facts facts) {
  facts.source = pull.source;
  give_people(pull, facts);
  const bool runs = facts.order != comment_order::allow;
  if (runs && in_.roll.one_in(pull.locks_one_in)) facts.lock = in_.roll.one_of({"prod", "prod", "staging"});
  facts.once = runs && in_.roll.one_in(pull.once_one_in);
  facts.repository = reviewed_repository;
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

template <class T>
void forge::ask(const item& about, reply<T> answer,
                std::function<T(const pull_request&, bool may_lag)> word) {
  questions_.emplace_back([this, key = about.key, answer, word](bool may_fail) {
    // A copy of a webhook may have come under a key of its own.
    const auto pull = std::ranges::find(pulls_, key, [](const pull_request& x) { return x.at.second; });
    if (may_fail && in_.roll.one_in(5))
      answer(refuse(refusal_code::unavailable, "the forge is down"));
    else
      answer(word(pull == pulls_.end() ? pulls_.front() : *pull, may_fail));
  });
}

std::map<std::string, forge_lookup> forge::lookups_of(forge* later) {
  forge_lookup all;
  all.head = [later](const item& about, const reply<live_pull>& answer) {
    later->ask<live_pull>(about, answer, [later](const pull_request& pull, bool may_lag) {
      return pull.truth.live(may_lag ? later->in_.roll.one_of({0, 0, 1, 3}) : 0);
    });
  };
  all.code = [later](const item& about, const reply<std::optional<pull_code>>& answer) {
    later->ask<std::optional<pull_code>>(about, answer, [](const pull_request& pull, bool) {
      return pull_code{pull.truth.true_head(),
                       pull.fork_of.empty() ? std::nullopt : std::optional{account{pull.fork_of}}};
    });
  };
  all.is_writer = [later](const item& about, const account& who, const reply<bool>& answer) {
    later->ask<bool>(about, answer, [who](const pull_request&, bool) { return who.name == "mate"; });
  };
  return {{std::string{verified_source}, all}};
}

void forge::answer_one(bool may_fail) {
  if (questions_.empty()) return;
  std::swap(in_.roll.member_of(questions_), questions_.back());
  const auto answer = std::move(questions_.back());
  questions_.pop_back();
  answer(may_fail);
}

}  // namespace headway::sim
