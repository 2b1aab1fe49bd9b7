#include "tests/actors/simulation/checker/lease_watch.hpp"

#include <algorithm>
#include <ranges>

namespace headway::sim {
namespace {

bool means(const std::string& id, const item& x) {
  return id == to_string(x.id) || id == x.legacy_key;
}

bool is_imported(const lease_terms& terms) {
  return terms.worker.empty();
}

}  // namespace

bool lease_watch::is_held(const lease& it) {
  return std::ranges::any_of(std::views::values(it.members), [](const member& m) { return !m.ended; });
}

bool lease_watch::surely_over(const lease& it) const {
  if (!it.policy) return false;
  return (it.over_by && server_.elapsed() >= *it.over_by) ||
         (steady_ && !is_imported(it.terms) && server_.now() >= it.last_proposed + it.policy->max_runtime);
}

bool lease_watch::may_have_expired(const lease& it, duration ago) const {
  const duration then = server_.elapsed() - ago;
  return then >= it.lasts_until || ((!steady_ || it.had_cancellation) && then >= it.began) ||
         server_.now() - ago >= it.terms.since + it.policy->max_runtime;
}

void lease_watch::begun(const item& leased, const lane_policy& policy) {
  lease& it = leases_[leased.lease->token];
  if (!it.policy) {
    it.policy = &policy;
    it.terms = *leased.lease;
    it.began = server_.elapsed();
    it.lasts_until = server_.elapsed() + it.terms.first_period;
  }
  // A row that is imported after the rest of its lease has ended begins that lease anew.
  if (!is_held(it)) it.lasts_until = std::min(it.lasts_until, server_.elapsed() + leased.lease->first_period);
  it.terms.since = std::min(it.terms.since, leased.lease->since);
  it.last_proposed = std::max(it.last_proposed, leased.lease->since);
  it.over_by.reset();
  it.members[leased.id] = {leased};
  open_[it.terms.token] = &it;
}

void lease_watch::ending(const item& leased) {
  lease& it = leases_.at(leased.lease->token);
  it.members.at(leased.id).leased = leased;
  it.had_cancellation = it.had_cancellation || leased.cancelled();
}

void lease_watch::expired(const item& leased) {
  out_.require(may_have_expired(leases_.at(leased.lease->token)), "a lease lasts as long as it was granted",
               leased);
  out_.saw("a run had its grace");
}

void lease_watch::ended(const item& leased, const item& after) {
  lease& it = leases_.at(leased.lease->token);
  const receipt kept = after.receipts.empty() ? receipt{} : after.receipts.back();
  out_.require(kept.token == it.terms.token, "a lease ends with a receipt", leased);
  it.members.at(leased.id).ended = kept;
  if (!is_held(it)) open_.erase(it.terms.token);

  if (!kept.reported) {
    out_.require(may_have_expired(it), "a lease lasts as long as it was granted", leased);
    const bool has_stopped = std::ranges::any_of(
        it.all_reports, [&](const member_report& said) { return !said.id || means(*said.id, leased); });
    out_.require(has_stopped || may_have_expired(it, it.terms.grace), "no two runs of a lineage overlap",
                 leased);
    if (has_stopped && leased.ending == lease_ending::expired) out_.saw("a late report ended a grace");
    return;
  }
  const bool asked_for = std::ranges::any_of(it.timely_reports, [&](const member_report& said) {
    return said.reported == kept.reported && (!said.id || means(*said.id, leased));
  });
  out_.require(asked_for, "an ended lease changes nothing", leased);
}

void lease_watch::claim_sent(const claim_request& asked) {
  for (lease* it : std::views::values(open_))
    if (!asked.claim_id.empty() && it->terms.claim_id == asked.claim_id && !surely_over(*it))
      it->over_by.reset();
}

void lease_watch::granted(const claim_request& asked, const grant& got) {
  const lease& it = leases_[got.token];
  out_.require(got.items.size() <= asked.max_items, "a batch is no larger than was asked for",
               got.token.value);
  std::int64_t bytes = 0;
  for (const item_ptr& x : got.items) {
    out_.require(it.members.contains(x->id) && it.terms.worker == asked.worker,
                 "a lease is synced before it is granted", *x);
    if (out_.broken || got.items.size() == 1) return;
    bytes += x->payload.size;
    out_.require(std::cmp_less_equal(bytes, server_.options.max_batch_bytes), "a batch keeps to its bytes",
                 *x);
    out_.require(x->attempts == 1 || x->attempts < it.policy->max_attempts,
                 "an item that has failed takes its last attempt alone", *x);
  }
}

void lease_watch::report_sent(const finish_request& asked) {
  lease& it = leases_[asked.token];
  it.all_reports.insert(it.all_reports.end(), asked.reports.begin(), asked.reports.end());
  if (!surely_over(it))
    it.timely_reports.insert(it.timely_reports.end(), asked.reports.begin(), asked.reports.end());
  else
    out_.saw("a report came late");
}

void lease_watch::report_answered(const finish_request& asked, const std::vector<member_result>& results) {
  const lease& it = leases_.at(asked.token);
  for (std::size_t n = 0; n < results.size(); ++n) {
    if (!results[n].state) continue;
    const outcome reported = asked.reports[asked.reports[0].id ? n : 0].reported;
    // A legacy key passes with its artifact to another row of the same tuple.
    const auto may_mean = [&](const item& x) {
      return std::ranges::any_of(std::views::values(it.members), [&](const member& m) {
        const item& named = m.leased;
        return named.legacy_key == results[n].id && named.key == x.key && named.publishes == x.publishes;
      });
    };
    const bool kept = std::ranges::any_of(std::views::values(it.members), [&](const member& m) {
      return (means(results[n].id, m.leased) || may_mean(m.leased)) && m.ended &&
             m.ended->token == asked.token && m.ended->reported == reported &&
             m.ended->result == *results[n].state;
    });
    out_.require(kept, "a report is synced before it is acknowledged", results[n].id);
  }
}

lease_watch::heartbeat_ticket lease_watch::heartbeat_sent(const lease_token& token) {
  lease& it = leases_[token];
  const bool too_late = surely_over(it);
  if (!too_late) it.over_by.reset();
  return {token, server_.elapsed(), too_late};
}

void lease_watch::heartbeat_answered(const heartbeat_ticket& sent, const result<heartbeat_reply>& answer) {
  lease& it = leases_.at(sent.token);
  if (answer) {
    out_.require(!sent.too_late, "a heartbeat does not revive a lease", sent.token.value);
    it.lasts_until = std::max(it.lasts_until, sent.sent_at + it.terms.period);
  } else if (answer.error().code == refusal_code::lease_lost && !is_imported(it.terms)) {
    out_.require(!is_held(it) || may_have_expired(it), "a lease lasts as long as it was granted",
                 sent.token.value);
  }
}

void lease_watch::all_heard(bool untroubled) {
  for (lease* it : std::views::values(open_))
    if (!it->over_by && (untroubled || !is_imported(it->terms)))
      it->over_by = server_.elapsed() + it->terms.period;
}

std::optional<std::pair<finish_request, duration>> lease_watch::next_to_end() const {
  const lease* soonest = nullptr;
  for (const lease* it : std::views::values(open_))
    if (it->over_by > server_.elapsed() && (!soonest || it->over_by < soonest->over_by)) soonest = it;
  if (!soonest) return std::nullopt;
  return {{{soonest->policy->name, soonest->terms.token, {{}}}, *soonest->over_by - server_.elapsed()}};
}

void lease_watch::restarted() {
  for (lease* it : std::views::values(open_)) {
    const auto stays_expired = [](const member& m) {
      return !m.ended && m.leased.ending == lease_ending::expired;
    };
    if (std::ranges::any_of(std::views::values(it->members), stays_expired)) continue;
    it->lasts_until = server_.elapsed() + it->terms.period;
    it->over_by = it->lasts_until;
  }
}

}  // namespace headway::sim
