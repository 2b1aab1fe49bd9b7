// Chores over a whole lane, in bounded passes. A pass is planned on a snapshot, which is all that a
// dry run does. Applying it asks the lineages, which judge again.
#include <sstream>
#include <utility>

#include <boost/algorithm/hex.hpp>
#include <boost/json/array.hpp>
#include <fmt/format.h>

#include "actors/rules/publication/tuples.hpp"
#include "http/api/fields.hpp"
#include "http/api/lanes.hpp"
#include "http/api/routes.hpp"
#include "http/engine/item_json.hpp"
#include "store/base/log.hpp"
#include "store/base/text.hpp"
#include "store/format/keys.hpp"

namespace headway::http {
namespace {

constexpr std::int64_t default_pass_size = 100;
constexpr std::int64_t max_pass_size = 1000;
constexpr std::size_t max_sample = 10;
constexpr std::size_t max_lineages_per_pass = 1000;

/// A pass loads no further lineage once it has read this many items.
constexpr std::size_t max_items_read = 10'000;

struct pass_plan {
  std::vector<keyed_command> commands;
  std::size_t eligible = 0;
  std::size_t protected_by_lease = 0;
  boost::json::array sample;
  std::optional<std::string> next;

  void add(const item& x, std::optional<supersede_reason> reason = {}) {
    if (++eligible > max_sample) return;
    boost::json::object shown{{"id", to_string(x.id)}, {"key", x.key.value}};
    if (!x.legacy_key.empty()) shown["legacy_key"] = x.legacy_key;
    if (reason) shown["reason"] = name_of(*reason);
    sample.push_back(std::move(shown));
  }
};

[[noreturn]] void reject_cursor() {
  fields::reject("cursor", "must be the `next` of an earlier pass");
}

/// A lineage's row, and a rank in that lineage.
struct reconcile_cursor {
  std::string row;
  rules::sort_key rank = rules::selection{}.from;

  std::string spell() const { return fmt::format("{}.{}", fmt::join(rank, "."), to_hex(row)); }

  static reconcile_cursor read(const std::string& text) {
    reconcile_cursor out;
    std::istringstream in{text};
    char dot = 0;
    for (std::int64_t& part : out.rank) in >> part >> dot;
    std::string hex;
    if (!(in >> hex)) reject_cursor();
    try {
      out.row = boost::algorithm::unhex(hex);
    } catch (const boost::algorithm::hex_decode_error&) {
      reject_cursor();
    }
    if (out.row.size() > store::max_key_size) reject_cursor();
    return out;
  }
};

pass_plan plan_reconcile(store::view& stored, const lane_policy& lane, const reconcile_cursor& from,
                         std::size_t limit) {
  pass_plan plan;
  std::size_t read = 0;
  const auto [rows, more] = stored.lineages(lane.name, from.row, max_lineages_per_pass);
  for (const auto& [key, record] : rows) {
    if (record.live == 0) continue;
    reconcile_cursor here{store::key_of(lane.name, key)};
    if (here.row == from.row) here.rank = from.rank;
    if (read >= max_items_read) {
      plan.next = here.spell();
      return plan;
    }
    const rules::lineage state{lane, key, stored.lineage(lane.name, key)};
    read += state.size();
    const rules::redundant_items found = rules::find_redundant(state, limit - plan.eligible, here.rank);
    for (const rules::retirement& each : found.eligible) plan.add(*each.retired, each.reason);
    plan.protected_by_lease += found.protected_by_lease;
    if (!found.eligible.empty()) plan.commands.emplace_back(key, rules::reconcile{found.eligible.size()});
    if (found.next) {
      plan.next = reconcile_cursor{here.row, *found.next}.spell();
      return plan;
    }
  }
  if (more) plan.next = reconcile_cursor{*more}.spell();
  return plan;
}

pass_plan plan_for_items(store::view& stored, const store::item_filter& filter,
                         rules::command (*command_for)(const item&)) {
  pass_plan plan;
  const store::item_page page = stored.list(filter);
  for (const item_ptr& x : page.items) {
    plan.add(*x);
    plan.commands.emplace_back(x->key, command_for(*x));
  }
  if (page.next) plan.next = to_string(*page.next);
  return plan;
}

task<response> run_pass(const call& asked, pass_plan plan, bool apply) {
  std::size_t changed = 0;
  if (apply) {
    auto answers = co_await asked.api.submit_all(asked.lane->name, std::move(plan.commands));
    for (result<rules::answer>& each : answers) {
      // An item that has moved on since the snapshot, or may not be retried, is simply left.
      if (!each &&
          (each.error().code == refusal_code::wrong_state || each.error().code == refusal_code::not_found))
        continue;
      const rules::answer done = must(std::move(each));
      changed += done.item ? 1 : done.changed;
      if (done.item && done.item->waiting()) asked.api.outages().hurry(done.lane);
    }
  }
  if (changed > 0)
    spdlog::info("{} changed {} with the token {}", asked.message.path(),
                 counted(static_cast<std::int64_t>(changed), "item"), asked.caller.name);
  boost::json::object out{{"eligible", plan.eligible},
                          {"changed", changed},
                          {"protected", plan.protected_by_lease},
                          {"sample", std::move(plan.sample)},
                          {"next", nullptr}};
  if (plan.next) out["next"] = *plan.next;
  co_return ok(out);
}

std::size_t pass_size_in(const fields& in) {
  return in.integer("max_items", 1, max_pass_size).value_or(default_pass_size);
}

task<response> post_reconcile(call& asked) {
  asked.expect_kind(lane_kind::publication);
  const fields in{asked.message.body, {"apply", "max_items", "cursor"}};
  const std::size_t limit = pass_size_in(in);
  const auto from = in.text("cursor", 2 * max_lineage_key_size)
                        .transform(reconcile_cursor::read)
                        .value_or(reconcile_cursor{});
  pass_plan plan = must(co_await asked.api.read(
      [&](store::view& stored) { return plan_reconcile(stored, *asked.lane, from, limit); }));
  co_return co_await run_pass(asked, std::move(plan), in.flag("apply"));
}

/// A pass over the lane's items in a state, which is the first of those allowed unless the request names one.
task<response> pass_over_items(call& asked, std::vector<item_state> allowed,
                               rules::command (*command_for)(const item&)) {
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
  narrow_to_tenant(filter, in.text("group"), in.text("repository", max_lineage_key_size));
  if (const auto cursor = in.text("cursor")) {
    filter.before = parse_item_id(*cursor);
    if (!filter.before) reject_cursor();
  }
  pass_plan plan = must(co_await asked.api.read(
      [&](store::view& stored) { return plan_for_items(stored, filter, command_for); }));
  co_return co_await run_pass(asked, std::move(plan), in.flag("apply"));
}

task<response> post_retry_all(call& asked) {
  return pass_over_items(asked, {item_state::failed, item_state::parked, item_state::retryable},
                         [](const item& x) -> rules::command {
                           return rules::retry{.id = x.id, .only_from = x.state, .now = x.waiting()};
                         });
}

task<response> post_cancel_all(call& asked) {
  return pass_over_items(asked, {item_state::pending, item_state::retryable, item_state::parked},
                         [](const item& x) -> rules::command { return rules::cancel{x.id}; });
}

}  // namespace

void add_bulk_routes(std::vector<route>& routes) {
  routes.push_back({"POST", "/v1/lanes/{lane}/reconcile", scope::admin, post_reconcile});
  routes.push_back({"POST", "/v1/lanes/{lane}/retry", scope::admin, post_retry_all});
  routes.push_back({"POST", "/v1/lanes/{lane}/cancel", scope::admin, post_cancel_all});
}

}  // namespace headway::http
