// The waiting items of a lane that is no longer configured go to another, in bounded passes.
#include <algorithm>

#include <boost/algorithm/hex.hpp>
#include <fmt/format.h>

#include "http/api/fields.hpp"
#include "http/api/routes.hpp"
#include "http/engine/item_json.hpp"
#include "store/base/log.hpp"
#include "store/format/body.hpp"
#include "store/format/keys.hpp"

namespace headway::http {
namespace {

constexpr std::size_t max_moved_items = 500;
constexpr std::size_t max_moved_bytes = std::size_t{32} << 20U;
constexpr std::size_t max_lineages_looked_at = 1000;

struct move_plan {
  std::vector<item_ptr> items;
  std::vector<keyed_command> arrivals;  ///< One for each.
  std::optional<std::string> next;
};

rules::command arrival_like(const item& x, const body& stored) {
  packed_body packed = pack_body(stored.bytes, stored.format, stored.headers);
  if (x.publishes)
    return rules::publish{x.facts, std::move(packed), *x.publishes, *x.payload.made_by, x.legacy_key};
  return rules::enqueue{x.facts, std::move(packed)};
}

/// A lineage's items go in the order in which they came. Those that have been moved no longer wait, so a pass
/// that ends within a lineage leaves the next to begin with it.
move_plan plan_move(store::view& stored, const lane_policy& lane, const std::string& from) {
  move_plan plan;
  std::size_t bytes = 0;
  const auto [rows, more] = stored.lineages(lane.name, from, max_lineages_looked_at);
  for (const auto& [key, record] : rows) {
    std::vector<item_ptr> held =
        record.live > 0 ? stored.lineage(lane.name, key).held : std::vector<item_ptr>{};
    std::erase_if(held, [&](const item_ptr& x) {
      return !x->waiting() || (lane.kind == lane_kind::publication && !x->publishes);
    });
    std::ranges::sort(held, {}, &item::arrival);
    for (const item_ptr& x : held) {
      if (plan.items.size() == max_moved_items || bytes >= max_moved_bytes) {
        plan.next = store::key_of(lane.name, key);
        return plan;
      }
      const std::optional<body> payload = stored.find_body(*x->payload.body);
      if (!payload) continue;
      bytes += payload->bytes.size();
      plan.items.push_back(x);
      plan.arrivals.emplace_back(key, arrival_like(*x, *payload));
    }
  }
  plan.next = more;
  return plan;
}

std::string row_in_cursor(const fields& in) {
  try {
    return boost::algorithm::unhex(in.text("cursor", 2 * store::max_key_size).value_or(""));
  } catch (const boost::algorithm::hex_decode_error&) {
    fields::reject("cursor", "must be the `next` of an earlier pass");
  }
}

/// An item is given up only once its copy is stored. After a crash in between, its delivery id or its tuple
/// makes the second copy a duplicate.
task<response> post_move(call& asked) {
  const fields in{asked.message.body, {"to", "cursor"}};
  const lane_policy& to = asked.lane_named({required("to", in.text("to"))});
  expect_configured(to);
  asked.expect_kind(to.kind);
  if (asked.lane->configured)
    throw refused{
        refusal_code::wrong_state,
        fmt::format("lane {} is still configured; remove it and reload first", asked.lane->name.value)};
  const std::string from = row_in_cursor(in);
  move_plan plan = must(
      co_await asked.api.read([&](store::view& stored) { return plan_move(stored, *asked.lane, from); }));

  auto arrived = co_await asked.api.submit_all(to.name, std::move(plan.arrivals));
  std::vector<keyed_command> departures;
  for (std::size_t n = 0; n < arrived.size(); ++n)
    if (arrived[n])
      departures.emplace_back(plan.items[n]->key,
                              rules::cancel{.id = plan.items[n]->id, .moved_to = arrived[n]->id});
  const std::size_t moved = departures.size();
  auto left = co_await asked.api.submit_all(asked.lane->name, std::move(departures));
  for (auto* answers : {&arrived, &left})
    for (result<rules::answer>& each : *answers) must(std::move(each));

  if (moved > 0)
    spdlog::info("{} of lane {} went to lane {} with the token {}",
                 counted(static_cast<std::int64_t>(moved), "item"), asked.lane->name.value, to.name.value,
                 asked.caller.name);
  boost::json::object out{{"changed", moved}, {"next", nullptr}};
  if (plan.next) out["next"] = to_hex(*plan.next);
  co_return ok(out);
}

}  // namespace

void add_move_routes(std::vector<route>& routes) {
  routes.push_back({"POST", "/v1/lanes/{lane}/move", scope::admin, post_move});
}

}  // namespace headway::http
