#include "actors/supervisor/reports.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include <caf/send.hpp>
#include <fmt/core.h>

#include "actors/rules/publication/legacy_key.hpp"
#include "store/view.hpp"

namespace headway::actors {
namespace {

/// A request whose reports all have ids, and its results so far. `lease_lost` stands for "not held".
struct finishing {
  msg::finish request;
  bool live = false;
  std::vector<member_result> results;
};

bool not_held(const member_result& x) {
  return !x.state && x.state.error().code == refusal_code::lease_lost;
}

result<item_state> state_after(const result<rules::answer>& decided, bool lease_was_live) {
  if (!decided) return std::unexpected{decided.error()};
  return lease_was_live ? result<item_state>{decided->item->state} : lease_lost();
}

const receipt* receipt_in(const item& x, const lease_token& token) {
  const auto latest_first = std::views::reverse(x.receipts);
  const auto found = std::ranges::find(latest_first, token, &receipt::token);
  return found == latest_first.end() ? nullptr : &*found;
}

result<item_state> judge_repeat(const item& x, const lease_token& token, outcome reported) {
  const receipt* kept = receipt_in(x, token);
  if (!kept || !kept->reported) return lease_lost();
  if (kept->reported == reported) return kept->result;
  return refuse(refusal_code::already_finished, fmt::format("item {} has already been reported as {}",
                                                            to_string(x.id), name_of(*kept->reported)));
}

/// A report for a whole lease that has ended. It is a repetition, unless some members expired.
result<std::vector<member_result>> judge_repeat_for_all(const finish_request& asked,
                                                        std::vector<item_ptr> ended) {
  // It is about the members that were not reported one by one, if there were any.
  const auto singly = [&](const item_ptr& x) {
    const receipt* kept = receipt_in(*x, asked.token);
    return kept && kept->singly;
  };
  if (!std::ranges::all_of(ended, singly)) std::erase_if(ended, singly);

  std::vector<member_result> results;
  results.reserve(ended.size());
  for (const item_ptr& x : ended)
    results.push_back({to_string(x->id), judge_repeat(*x, asked.token, asked.reports.front().reported)});
  if (results.empty() || std::ranges::any_of(results, not_held)) return lease_lost();
  return results;
}

result<std::vector<member_result>> judge_the_rest(finishing& job, const std::vector<item_ptr>& ended) {
  const finish_request& asked = job.request.asked;
  if (job.results.empty()) return judge_repeat_for_all(asked, ended);
  for (std::size_t n = 0; n < job.results.size(); ++n) {
    member_result& each = job.results[n];
    if (!not_held(each)) continue;
    if (const item_ptr found = rules::item_named(each.id, ended))
      each.state = judge_repeat(*found, asked.token, asked.reports[n].reported);
    else if (job.live)
      each.state = refuse(refusal_code::not_in_lease, fmt::format("{} is not in this lease", each.id));
  }
  return std::move(job.results);
}

/// A report with a result is answered once that is in its lane, also when it is a repetition.
void answer(const courier_actor& courier, const finishing& job, result<std::vector<member_result>> results) {
  const auto carries = [](const member_report& x) { return x.result.has_value(); };
  if (!results || std::ranges::none_of(job.request.asked.reports, carries)) {
    job.request.answer(std::move(results));
    return;
  }
  std::vector<item_id> ids;
  for (const member_result& each : *results)
    if (const auto id = parse_item_id(each.id)) ids.push_back(*id);
  reply<void> arrived{[to = job.request.answer, results = std::move(results)](const result<void>& status) {
    to(status ? results : std::unexpected{status.error()});
  }};
  caf::anon_send(courier, msg::await_results{std::move(ids), std::move(arrived)});
}

void conclude(const context& shared, const std::shared_ptr<finishing>& job) {
  for (const member_result& each : job->results) {
    const auto code = each.state ? std::nullopt : std::optional{each.state.error().code};
    if (code == refusal_code::unavailable || code == refusal_code::store_full) {
      job->request.answer(std::unexpected{each.state.error()});
      return;
    }
  }
  if (!job->results.empty() && std::ranges::none_of(job->results, not_held)) {
    answer(shared.courier, *job, std::move(job->results));
    return;
  }
  // If the read fails, the reply is dropped, and so answers `unavailable`.
  caf::anon_send(shared.reader, msg::read{[job, courier = shared.courier](store::view& stored) {
                   const finish_request& asked = job->request.asked;
                   answer(courier, *job,
                          judge_the_rest(*job, stored.reported_under(asked.lane, asked.token)));
                 }});
}

msg::hold hold_for(const member_report& said, const item& x) {
  return {said.hold == hold_scope::group ? std::optional{x.claimed_in} : std::nullopt, *said.retry_in};
}

rules::command command_for(const finishing& job, const member_report& said, const item& x, bool singly,
                           std::optional<duration> next_attempt_in) {
  const lease_token& token = job.request.asked.token;
  if (!job.live) return rules::expire{token, x.id, next_attempt_in.has_value(), false, said.last_words};
  rules::report passed{token, x.id, said.reported, said.error, said.retry_in, next_attempt_in};
  passed.singly = singly;
  passed.result = said.result;
  passed.said = said.last_words;
  passed.found = said.found;
  passed.skipped_for = said.skipped_for;
  return passed;
}

}  // namespace

void finish_members(const context_ptr& shared, msg::finish request, const std::vector<item_ptr>& members,
                    bool live, const std::function<std::optional<duration>(const item&)>& next_attempt_in) {
  const auto job = std::make_shared<finishing>(std::move(request), live);
  finish_request& asked = job->request.asked;
  if (members.empty()) {
    for (const member_report& each : asked.reports)
      if (each.id) job->results.push_back({*each.id, lease_lost()});
    conclude(*shared, job);
    return;
  }

  const bool singly = asked.reports.front().id.has_value();
  if (live && !singly && asked.reports.front().result && members.size() > 1) {
    job->request.answer(
        refuse(refusal_code::invalid_request,
               "the lease has several items, so a result must be in `results`, beside its item's id"));
    return;
  }
  if (!singly) {
    asked.reports.resize(members.size(), member_report{asked.reports.front()});
    for (std::size_t n = 0; n < members.size(); ++n) asked.reports[n].id = to_string(members[n]->id);
  }
  auto replies =
      fan_in<rules::answer>(asked.reports.size(), [shared, job](std::vector<result<rules::answer>> answers) {
        for (std::size_t n = 0; n < answers.size(); ++n)
          job->results.push_back({*job->request.asked.reports[n].id, state_after(answers[n], job->live)});
        conclude(*shared, job);
      });
  for (std::size_t n = 0; n < replies.size(); ++n) {
    const member_report& said = asked.reports[n];
    const item_ptr member = singly ? rules::item_named(*said.id, members) : members[n];
    if (!member) {
      replies[n](lease_lost());
      continue;
    }
    const item& x = *member;
    const lane_actor& lane = shared->lanes.at(asked.lane);
    if (live && said.hold && said.retry_in) caf::anon_send(lane, hold_for(said, x));
    caf::anon_send(lane, msg::submit{x.key, command_for(*job, said, x, singly, next_attempt_in(x)),
                                     std::move(replies[n])});
  }
}

std::unexpected<refusal> lease_lost() {
  return refuse(refusal_code::lease_lost,
                "the lease has expired or ended, or was never granted; stop its work");
}

}  // namespace headway::actors
