// The checker follows what is committed.
#include "tests/actors/simulation/checker/checker.hpp"
#include "tests/actors/simulation/checker/coalescing.hpp"
#include "tests/actors/simulation/checker/publishing.hpp"
#include "tests/actors/simulation/checker/strangers.hpp"

namespace headway::sim {
namespace {

bool enters(const store::item_change& change, item_state state) {
  return change.before && change.after && change.before->state != state && change.after->state == state;
}

item without_duplicates(item x) {
  x.standby.reset();
  x.absorbed = 0;
  return x;
}

/// What an item may gain while it is leased.
item without_news(item x) {
  x.outputs.clear();
  x.has_printed = false;
  x.ending = lease_ending::none;
  x.history.clear();
  x.error.clear();
  return without_duplicates(std::move(x));
}

/// The state that a lease's end must leave an item in, unless it is superseded or reopened.
item_state due_state(const item& leased, std::optional<outcome> reported, int max_attempts) {
  const bool may_follow_once =
      reported == outcome::completed || reported == outcome::skipped || reported == outcome::release;
  if (leased.facts.once && !may_follow_once) return item_state::failed;
  switch (reported.value_or(outcome::retry)) {
    case outcome::completed:
      return item_state::completed;
    case outcome::retry:
      return leased.attempts < max_attempts ? item_state::retryable : item_state::failed;
    case outcome::failed:
      return item_state::failed;
    case outcome::superseded:
      return item_state::superseded;
    case outcome::release:
      return item_state::pending;
    case outcome::skipped:
      return item_state::skipped;
    case outcome::park:
      return item_state::parked;
  }
  std::unreachable();
}

}  // namespace

lineage_model& checker::model_of(const address& of) {
  const auto policy = std::ranges::find(server_.options.lanes, of.first, &lane_policy::name);
  return lineages_.try_emplace(of, &*policy).first->second;
}

limit_watch::lineage_list checker::lineages_in(const lane_name& lane) const {
  limit_watch::lineage_list found;
  for (const auto& [where, lineage] : lineages_)
    if (where.first == lane) found.push_back(&lineage);
  return found;
}

void checker::committed(const store::lineage_change& change) {
  if (change.departs) departure_ = change;
  if (out_.broken || change.departs) return;
  const auto departure = std::exchange(departure_, std::nullopt);
  if (departure) follow_move(*departure, change);
  follow_change(change, departure.has_value());
}

void checker::follow_change(const store::lineage_change& change, bool ends_move) {
  lineage_model& lineage = model_of({change.lane, change.key});
  const bool coalesces = lineage.policy->kind == lane_kind::coalescing;
  if (!coalesces) publishing::move_fence(out_, lineage, change.after);
  const auto supersedes = [](const store::item_change& each) { return enters(each, item_state::superseded); };
  const lineage_model found =
      coalesces && std::ranges::any_of(change.items, supersedes) ? lineage : lineage_model{};
  lineage.settled_before = lineage.settled;
  if (change.after) lineage.settled = change.after->settled;
  lineage.push_work = change.after ? change.after->push_work : std::nullopt;
  lineage.group = change.after ? change.after->group : "";
  follow_result_keys(lineage, change.after);
  for (const store::item_change& each : change.items)
    if (!out_.broken && !each.changes_lane()) follow_item(lineage, found, each);
  if (out_.broken) return;
  handovers.decided(lineage, change);
  const auto ends_lease = [](const store::item_change& x) {
    return x.before && x.before->lease && !x.after->lease;
  };
  if (coalesces && (ends_move || std::ranges::any_of(change.items, ends_lease)))
    coalescing::check_at_rest(out_, lineage);
  if (!change.after) forget(lineage);
}

/// `found` is the lineage as the decision found it.
void checker::follow_item(lineage_model& lineage, const lineage_model& found,
                          const store::item_change& change) {
  const bool coalesces = lineage.policy->kind == lane_kind::coalescing;
  if (coalesces && enters(change, item_state::superseded)) {
    if (change.after->reason == supersede_reason::duplicate)
      check_twin(*change.after);
    else
      coalescing::check_superseding(out_, found, lineage, *change.before, *change.after);
  }
  if (!out_.broken) check_item(lineage, change);
  if (out_.broken) return;
  if (coalesces && change.before && change.after)
    coalescing::follow_runs(lineage, *change.before, *change.after);
  if (change.held)
    lineage.held.insert(change.after->id);
  else if (change.before)
    lineage.held.erase(change.before->id);
}

void checker::check_item(lineage_model& lineage, const store::item_change& change) {
  const item* before = change.before.get();
  if (before && before->removed) {
    out_.require(!change.after || change.after->removed, "a removed item stays so", *before);
    return;
  }
  if (before) {
    const auto known = lineage.by_id.find(before->id);
    out_.require(known != lineage.by_id.end() && known->second == *before,
                 "a decision rests on what was committed last", *before);
    if (out_.broken || change.before == change.after) return;
  }
  if (before && (!change.after || change.after->removed)) {
    out_.require(!before->live() && has_passed(lineage.policy->retention, before->changed_at),
                 "nothing acknowledged is lost", *before);
    out_.saw("an item was removed");
    item gone = *before;
    gone.removed = true;
    learn(lineage, gone);
    return;
  }

  const item& after = *change.after;
  if (out_.traced) fmt::print("    {}\n", describe(after));
  if (!after.history.empty() && (!before || before->history != after.history))
    out_.saw(fmt::format("cause {}", name_of(after.history.back().why)));
  if (after.reason) out_.saw(fmt::format("reason {}", name_of(*after.reason)));

  if (lineage.policy->kind == lane_kind::publication) publishing::check_change(out_, lineage, before, after);
  if (before) {
    check_move(lineage, *before, after);
    if (lineage.policy->kind == lane_kind::coalescing) check_strangers(out_, lineage, *before, after);
  } else {
    out_.require(!ever_stored_.contains(after.id), "an id is never used again", after);
    out_.require(!deliveries_.contains({after.lane, after.facts.delivery_id}) &&
                     !legacy_keys_.contains(after.legacy_key),
                 "a delivery makes one item in each lane", after);
    out_.require(!lineage.any([&](const item& x) {
      return x.facts.once && x.issued && x.facts.delivery_id == after.facts.delivery_id;
    }),
                 "a once item that has started is known for as long as its lineage", after);
    handovers.check_arrival(after);
  }
  if (out_.broken) return;
  accounts_.changed(before, after);
  learn(lineage, after);
}

void checker::check_move(const lineage_model& lineage, const item& before, const item& after) {
  const bool stands_in =
      before.facts.order == comment_order::allow && after.facts.order == comment_order::run;
  item_facts kept = before.facts;
  if (kept.time_lags && last_cause_is(after, cause::kept))
    kept.version = std::max(kept.version, after.facts.version);
  out_.require((after.facts == kept || stands_in) && after.publishes == before.publishes,
               "an item keeps its facts", after);
  if (before.lease && after.lease) {
    check_still_leased(before, after);
  } else if (before.lease) {
    check_lease_end(lineage, before, after);
  } else if (after.lease) {
    check_hand_out(lineage, before, after);
  } else if (without_duplicates(before) == without_duplicates(after)) {
    out_.require(after.absorbed == before.absorbed + 1, "a duplicate is counted once", after);
  } else if (before.state == item_state::failed && after.reason == supersede_reason::below_fence) {
    out_.saw("a failed publication was superseded");
  } else if (!before.live()) {
    out_.require(after.state == item_state::pending && after.attempts == 0,
                 "a finished item can only be reopened", after);
    if (last_cause_is(after, cause::reopened_after_close) || last_cause_is(after, cause::reopened_as_newest))
      coalescing::check_reopening(out_, lineage, after);
  } else if (after.state == before.state) {
    out_.require(after.attempts == before.attempts &&
                     (after.not_before == before.not_before || last_cause_is(after, cause::awaited_forge)),
                 "a waiting item keeps its attempts and its delay", after);
  } else if (after.state != item_state::superseded && !after.untrusted &&
             !last_cause_is(after, cause::allowed)) {
    out_.require(operated_on_.contains(after.id) && after.state != item_state::completed,
                 "nothing acknowledged is lost", after);
  }
}

void checker::check_still_leased(const item& before, const item& after) {
  const bool cancelled = after.cancelled() && operated_on_.contains(after.id);
  const bool expired = after.ending == lease_ending::expired && before.ending == lease_ending::none;
  if (expired) leases.expired(after);
  out_.require(
      (after.ending == before.ending || cancelled || expired) && without_news(before) == without_news(after),
      "a leased item is unchanged", after);
  if (after.standby) out_.saw("an artifact stood by");
}

void checker::check_hand_out(const lineage_model& lineage, const item& before, const item& after) {
  out_.require(!lineage.any([](const item& x) { return x.lease.has_value(); }), "one leased item per lineage",
               after);
  out_.require(before.waiting() && after.attempts == before.attempts + 1,
               "a claim takes a waiting item and charges one attempt", after);
  out_.require(!before.not_before || has_passed({}, *before.not_before), "a delay is waited out", after);
  limits_.handed_out(out_, lineages_in(after.lane), after, server_.elapsed());
  out_.require(!paused_[after.lane], "a paused lane hands out nothing", after);
  if (lineage.policy->kind == lane_kind::coalescing)
    coalescing::check_hand_out(out_, lineage, after, failing_open_.contains(after.lane));
  if (takes_result_key(after)) check_result_key(lineage, after);
}

void checker::check_result_key(const lineage_model& lineage, const item& claimed) {
  const std::string key = result_key_of(claimed);
  const result_origin origin = origin_of(claimed);
  for (const lineage_model& other : std::views::values(lineages_))
    if (const auto taken = other.result_keys.find(key);
        taken != other.result_keys.end() && !other.has_dropped_result_keys)
      out_.require(&other == &lineage && taken->second == origin, "only results of the same work share a key",
                   claimed);
  const bool has_key = std::ranges::count(std::views::values(lineage.result_keys), origin) > 0;
  out_.require(!has_key || lineage.result_keys.contains(key) || lineage.has_dropped_result_keys,
               "a result's key outlasts reloads and moves", claimed);
}

void checker::check_lease_end(const lineage_model& lineage, const item& before, const item& after) {
  leases.ended(before, after);
  out_.require(before.ending != lease_ending::expired || !after.receipts.back().reported,
               "a report after an expiry counts for nothing", after);
  if (out_.broken) return;
  const std::optional<outcome> reported = after.receipts.back().reported;
  if (before.cancelled()) {
    out_.require(after.state == item_state::failed, "a run that is cancelled fails, however it ends", after);
    out_.saw("a run was stopped");
    return;
  }
  item_state due = due_state(before, reported, lineage.policy->max_attempts);
  const bool stale = publishing::is_below_fence(lineage, before);
  if (stale && reported != outcome::completed) due = item_state::superseded;
  const bool standby_took_over = due == item_state::failed && before.standby && !stale &&
                                 after.state == item_state::pending && after.payload == before.standby;
  out_.require(after.state == due || standby_took_over, "a lease ends as its report and the budget say",
               after);
}

void checker::forget(lineage_model& lineage) {
  for (const item& x : lineage.items()) {
    out_.require(x.removed, "nothing acknowledged is lost", x);
    if (x.ever_completed && x.facts.role == item_role::replaceable) {
      out_.require(has_passed(lineage.policy->remember, x.changed_at), "the mark is kept for `remember`", x);
      out_.saw("a mark was forgotten");
    }
  }
  lineage.by_id.clear();
  lineage.held.clear();
  lineage.last_run.reset();
  lineage.completed_heads.clear();
  lineage.push_work.reset();
  lineage.result_keys.clear();
  lineage.has_dropped_result_keys = false;
}

void checker::learn(lineage_model& lineage, const item& now) {
  item& known = lineage.by_id[now.id];
  if (now.lease && (!known.lease || known.lease->token != now.lease->token))
    leases.begun(now, *lineage.policy);
  if (now.ending != lease_ending::none) leases.ending(now);
  locks_.changed(known, now);
  known = now;

  ever_stored_.try_emplace(now.id, now.facts, now.publishes);
  if (now.holds_delivery())
    deliveries_.insert({now.lane, now.facts.delivery_id});
  else if (!now.shares_delivery)
    deliveries_.erase({now.lane, now.facts.delivery_id});
  if (now.lease && takes_result_key(now)) lineage.result_keys[result_key_of(now)] = origin_of(now);
  handovers.learn(now);
  if (!now.legacy_key.empty()) legacy_keys_.insert(now.legacy_key);

  if (now.issued > lineage.last_issued)
    std::tie(lineage.last_issued, lineage.last_issued_to) = std::tie(now.issued, now.id);
  if (now.publishes && now.ever_completed) lineage.published.insert(*now.publishes);
  if (now.publishes && now.state == item_state::skipped) lineage.skipped.insert(*now.publishes);
  if (now.publishes && !now.legacy_key.empty()) lineage.imported.insert(*now.publishes);
}

bool checker::has_passed(duration span, time_point since) const {
  return !steady_ || server_.now() >= since + span;
}

void checker::clock_was_set() {
  steady_ = false;
  limits_.clock_was_set();
  leases.clock_was_set();
}

}  // namespace headway::sim
