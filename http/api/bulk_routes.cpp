// The routes that work through a whole lane, a pass at a time.
#include <sstream>
#include <utility>

#include <boost/algorithm/hex.hpp>
#include <boost/json/array.hpp>
#include <fmt/format.h>

#include "actors/passes.hpp"
#include "http/api/fields.hpp"
#include "http/api/lanes.hpp"
#include "http/api/routes.hpp"
#include "http/engine/item_json.hpp"
#include "store/base/log.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

constexpr std::int64_t default_pass_size = 100;
constexpr std::int64_t max_pass_size = 1000;

[[noreturn]] void reject_cursor() {
  fields::reject("cursor", "must be the `next` of an earlier pass");
}

std::string spell_cursor(const pass_cursor& cursor) {
  return fmt::format("{}.{}", fmt::join(cursor.place, "."), to_hex(cursor.row));
}

pass_cursor pass_cursor_in(const fields& in) {
  pass_cursor out;
  const auto given = in.text("cursor", 2 * max_lineage_key_size);
  if (!given || given->empty()) return out;
  std::istringstream text{*given};
  char dot = 0;
  for (std::int64_t& part : out.place)
    if (!(text >> part >> dot) || dot != '.') reject_cursor();
  std::string hex;
  std::getline(text, hex);
  try {
    out.row = boost::algorithm::unhex(hex);
  } catch (const boost::algorithm::hex_decode_error&) {
    reject_cursor();
  }
  if (out.row.size() > store::max_key_size) reject_cursor();
  return out;
}

/// The cursor of a listing is taken too, so that a caller can leave out what is newer than it has seen.
pass_cursor bulk_cursor_in(const fields& in) {
  const auto before = in.text("cursor", 2 * max_lineage_key_size).and_then(parse_item_id);
  return before ? bulk_cursor_before(*before) : pass_cursor_in(in);
}

std::size_t pass_size_in(const fields& in) {
  return in.integer("max_items", 1, max_pass_size).value_or(default_pass_size);
}

response pass_answer(const pass_plan& plan, std::size_t changed) {
  boost::json::array sample;
  for (const auto& [x, reason] : plan.sample) {
    boost::json::object shown{{"id", to_string(x->id)}, {"key", x->key.value}};
    if (!x->legacy_key.empty()) shown["legacy_key"] = x->legacy_key;
    if (reason) shown["reason"] = name_of(*reason);
    sample.push_back(std::move(shown));
  }
  boost::json::object out{{"eligible", plan.eligible},
                          {"changed", changed},
                          {"protected", plan.protected_by_lease},
                          {"sample", std::move(sample)},
                          {"next", nullptr}};
  if (plan.next) out["next"] = spell_cursor(*plan.next);
  return ok(out);
}

/// Gives how many items were changed.
task<std::size_t> apply_pass(const call& asked, lane_name lane, pass_plan& plan) {
  std::size_t changed = 0;
  auto answers = co_await asked.api.submit_all(std::move(lane), std::move(plan.commands));
  for (result<rules::answer>& each : answers) changed += must(std::move(each)).changed;
  if (changed > 0)
    spdlog::info("{} changed {} with the token {}", asked.message.path(),
                 counted(static_cast<std::int64_t>(changed), "item"), asked.caller.name);
  co_return changed;
}

task<response> post_reconcile(call& asked) {
  asked.expect_kind(lane_kind::publication);
  const fields in{asked.message.body, {"apply", "max_items", "cursor"}};
  const std::size_t limit = pass_size_in(in);
  const pass_cursor from = pass_cursor_in(in);
  pass_plan plan = must(co_await asked.api.read(
      [&](store::view& stored) { return plan_reconcile(stored, *asked.lane, from, limit); }));
  std::size_t changed = 0;
  if (in.flag("apply")) changed = co_await apply_pass(asked, asked.lane->name, plan);
  co_return pass_answer(plan, changed);
}

/// A pass over the lane's items in a state, which is the first of those allowed unless the request names one.
task<response> pass_over_items(call& asked, rules::bulk_action action, std::vector<item_state> allowed) {
  const fields in{
      asked.message.body,
      {"state", "since", "group", "repository", "skip_cancelled", "apply", "max_items", "cursor"}};
  store::item_filter filter{
      .lanes = {{asked.lane->name}},
      .state = in.given("state") ? enum_named<item_state>(*in.text("state")) : allowed.front(),
      .limit = pass_size_in(in)};
  if (std::ranges::count(allowed, filter.state) == 0)
    fields::reject("state", fmt::format("must be {}, {} or {}", name_of(allowed[0]), name_of(allowed[1]),
                                        name_of(allowed[2])));
  filter.also = [since = in.time("since"), skips = in.flag("skip_cancelled")](const item& x) {
    return x.changed_at >= since && !(skips && x.cancelled());
  };
  narrow_to_tenant(asked.api, filter, in.text("group"), in.text("repository", max_lineage_key_size));
  const bulk_request wanted{action, std::move(filter), in.flag("apply")};
  const pass_cursor from = bulk_cursor_in(in);
  pass_plan plan = must(co_await asked.api.read(
      [&](store::view& stored) { return plan_bulk(stored, wanted, from, asked.api.queue().now()); }));
  const std::size_t changed = co_await apply_pass(asked, asked.lane->name, plan);
  if (changed > 0 && action == rules::bulk_action::retry) asked.api.outages().hurry(asked.lane->name);
  co_return pass_answer(plan, changed);
}

task<response> post_retry_all(call& asked) {
  return pass_over_items(asked, rules::bulk_action::retry,
                         {item_state::failed, item_state::parked, item_state::retryable});
}

task<response> post_cancel_all(call& asked) {
  return pass_over_items(asked, rules::bulk_action::cancel,
                         {item_state::pending, item_state::retryable, item_state::parked});
}

/// What the new lane has set for the group counts for more.
task<void> move_overrides(const call& asked, lane_name to, std::string group, limits moved) {
  const engine& queue = asked.api.queue();
  const overrides_edit add = [moved](const limits& own) { return own.over(moved); };
  const overrides_edit drop = [](const limits&) { return limits{}; };
  must(co_await ask<void>([&](auto answer) { queue.override_group(to, group, add, std::move(answer)); }));
  must(co_await ask<void>(
      [&](auto answer) { queue.override_group(asked.lane->name, group, drop, std::move(answer)); }));
}

task<response> post_move(call& asked) {
  const fields in{asked.message.body, {"to", "cursor"}};
  const lane_name& old_lane = asked.lane->name;
  const lane_policy& to = asked.lane_named({required("to", in.text("to"))});
  expect_open_to_items(to);
  asked.expect_kind(to.kind);
  if (asked.lane->configured)
    throw refused{refusal_code::wrong_state,
                  fmt::format("lane {} is still configured; remove it and reload first", old_lane.value)};
  const pass_cursor from = pass_cursor_in(in);
  move_plan plan = must(co_await asked.api.read(
      [&](store::view& stored) { return plan_move(stored, old_lane, to.name, from); }));

  // A group that was paused is so in the new lane before its work is there.
  for (const auto& each : plan.overrides) co_await move_overrides(asked, to.name, each.first, each.second);
  if (!plan.keys.empty()) must(co_await asked.api.save(std::move(plan.keys)));
  const std::size_t changed = co_await apply_pass(asked, to.name, plan.lineages);
  co_return pass_answer(plan.lineages, changed);
}

}  // namespace

void add_bulk_routes(std::vector<route>& routes) {
  routes.push_back({"POST", "/v1/lanes/{lane}/reconcile", scope::admin, post_reconcile});
  routes.push_back({"POST", "/v1/lanes/{lane}/retry", scope::admin, post_retry_all});
  routes.push_back({"POST", "/v1/lanes/{lane}/cancel", scope::admin, post_cancel_all});
  routes.push_back({"POST", "/v1/lanes/{lane}/move", scope::admin, post_move});
}

}  // namespace headway::http
