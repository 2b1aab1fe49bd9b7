#include "tests/actors/simulation/world/workers.hpp"

namespace headway::sim {
namespace {

constexpr std::size_t max_claims_kept = 6;
constexpr std::size_t max_jobs_kept = 8;

workers::job job_of(const lane_name& lane, const grant& got) {
  workers::job held{lane, got.token};
  for (const item_ptr& each : got.items) held.members.push_back(to_string(each->id));
  return held;
}

}  // namespace

wait_limit workers::any_wait_limit() const {
  return {in_.roll.one_in(2) ? in_.roll.up_to(longest_wait) : duration{}, {}};
}

void workers::send(const claim_request& asked, std::move_only_function<void(const grant&)> then) {
  ++waiting_;
  in_.check.leases.claim_sent(asked);
  in_.server->claim(asked,
                    reply<grant>{[this, asked, then = std::move(then)](const result<grant>& got) mutable {
                      --waiting_;
                      if (got && !got->items.empty()) in_.check.leases.granted(asked, *got);
                      const grant given = got.value_or(grant{});
                      for (const item_ptr& x : given.items)
                        if (has_results(*x)) with_results_.insert(to_string(x->id));
                      if (got && got->items.size() > 1) in_.out.saw("a batch was granted");
                      then(given);
                    }});
}

void workers::send(const finish_request& asked, duration stall) {
  ++waiting_;
  using results = std::vector<member_result>;
  in_.server->finish(asked, reply<results>{[this, asked](const result<results>& answer) {
                       --waiting_;
                       if (answer) in_.check.leases.report_answered(asked, *answer);
                       if (answer) in_.check.handovers.report_answered(asked, *answer);
                       for (const member_result& each : answer.value_or(results{}))
                         if (!each.state)
                           in_.out.saw(fmt::format("refusal {}", name_of(each.state.error().code)));
                     }});
  // The report is then in the supervisor's mailbox ahead of any timer that goes off.
  if (stall > duration::zero()) in_.server.stall(stall);
  in_.check.leases.report_sent(asked);
}

void workers::claim() {
  dice& roll = in_.roll;
  claim_request asked;
  if (!claims_.empty() && roll.one_in(5)) {
    asked = roll.member_of(claims_);
  } else {
    asked = {.lane = in_.any_lane(),
             .worker = fmt::format("worker-{}", roll.below(3)),
             .claim_id = roll.one_in(4) ? "" : std::to_string(++claim_ids_),
             .max_items = roll.one_of<std::size_t>({1, 1, 2, 8}),
             .period = roll.one_in(4) ? std::optional{min_lease + roll.up_to(std::chrono::seconds{2})}
                                      : std::nullopt,
             .grace = roll.one_in(2) ? roll.up_to(std::chrono::seconds{3}) : duration{}};
  }
  if (asked.worker == careful_worker) asked.strangers = stranger_handling::skip;
  asked.wait = any_wait_limit();
  keep_latest(claims_, asked, max_claims_kept);
  send(asked, [this, lane = asked.lane](const grant& got) {
    if (got.items.empty()) return;
    if (in_.roll.one_in(10))
      in_.out.saw("a grant was lost");
    else
      inherit(job_of(lane, got));
  });
}

void workers::inherit(job held) {
  keep_latest(jobs_, std::move(held), max_jobs_kept);
}

void workers::hang_up() {
  if (!claims_.empty()) in_.roll.member_of(claims_).wait.give_up.request_stop();
}

void workers::heartbeat() {
  std::deque<job>& among = in_.roll.one_in(5) ? past_jobs_ : jobs_;
  if (among.empty()) return;
  const job held = in_.roll.member_of(among);
  ++waiting_;
  in_.server->heartbeat({held.lane, held.token, any_wait_limit(), any_progress()},
                        reply<heartbeat_reply>{[this, sent = in_.check.leases.heartbeat_sent(held.token)](
                                                   const result<heartbeat_reply>& answer) {
                          --waiting_;
                          in_.check.leases.heartbeat_answered(sent, answer);
                        }});
}

member_report workers::any_report(std::optional<std::string> id) const {
  using enum outcome;
  return {
      .id = std::move(id),
      .reported = in_.roll.one_of({completed, completed, completed, completed, completed, retry, retry,
                                   failed, superseded, superseded, release, park, skipped}),
      .retry_in = in_.roll.one_in(6) ? std::optional{in_.roll.up_to(std::chrono::seconds{2})} : std::nullopt,
      .last_words = any_progress(),
      .found = in_.roll.one_in(4) ? verdict::failed : verdict::passed};
}

progress workers::any_progress() const {
  return in_.roll.one_in(2) ? progress{"line\n", 5} : progress{};
}

void workers::report() {
  dice& roll = in_.roll;
  const bool repeats = roll.one_in(5);
  std::deque<job>& among = repeats ? past_jobs_ : jobs_;
  if (among.empty()) return;
  const auto chosen = among.begin() + static_cast<std::ptrdiff_t>(roll.below(among.size()));
  finish_request asked{chosen->lane, chosen->token};
  for (const std::string& id : chosen->members)
    if (roll.one_in(3)) asked.reports.push_back(any_report(id));
  if (asked.reports.empty()) asked.reports.push_back(any_report({}));
  for (member_report& each : asked.reports)
    if ((each.id || chosen->members.size() == 1) &&
        with_results_.contains(each.id.value_or(chosen->members[0])) &&
        (each.reported == outcome::completed || each.reported == outcome::failed))
      each.result = rules::reported_result{in_.names.now(result_lane), body_for({}, producer{})};

  const bool reports_all = !asked.reports[0].id || asked.reports.size() == chosen->members.size();
  const bool falls_silent = !repeats && roll.one_in(12);
  if (!repeats && (reports_all || falls_silent)) {
    keep_latest(past_jobs_, std::move(*chosen), max_jobs_kept);
    jobs_.erase(chosen);
  }
  if (!falls_silent) send(asked);
}

void workers::report_just_too_late() {
  const auto next = in_.check.leases.next_to_end();
  if (!next) return;
  send(next->first, next->second);
}

void workers::work_faithfully() {
  for (const lane_policy& lane : in_.server.options.lanes) {
    if (!served_faithfully_.insert(lane.name).second) continue;
    send({.lane = lane.name, .worker = "faithful", .max_items = 8, .wait = {std::chrono::seconds{10}}},
         [this, name = lane.name](const grant& got) {
           served_faithfully_.erase(name);
           if (!got.items.empty()) send(finish_request{name, got.token, {{}}});
         });
  }
}

}  // namespace headway::sim
