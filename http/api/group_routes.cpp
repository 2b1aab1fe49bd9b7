// A lane's groups, and an operator's overrides of their limits.
#include <array>
#include <ranges>

#include <boost/json/serialize.hpp>

#include "http/api/fields.hpp"
#include "http/api/lanes.hpp"
#include "http/api/routes.hpp"
#include "http/engine/item_json.hpp"
#include "store/base/log.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

constexpr std::int64_t default_group_page = 100;
constexpr std::int64_t max_group_page = 1000;
constexpr std::int64_t max_group_offset = 10'000'000;

boost::json::object limits_json(const limits& set) {
  boost::json::object out;
  if (set.weight) out["weight"] = *set.weight;
  if (set.max_running) out["max_running"] = *set.max_running;
  if (set.rate) out["rate"] = format_rate(*set.rate);
  if (set.burst) out["burst"] = *set.burst;
  if (set.paused) out["paused"] = *set.paused;
  return out;
}

boost::json::object group_json(const group_reading& group) {
  boost::json::object out = limits_json(group.in_force.over({.weight = 1, .paused = false}));
  out["name"] = group.name;
  out["waiting"] = group.waiting;
  out["running"] = group.running;
  out["oldest_ready_ms"] = group.oldest_ready.count();
  out["overrides"] = limits_json(group.overrides);
  add_blockage(out, group.blocked);
  if (group.blocked) out["limit_of"] = group.blocked->of_lane ? "lane" : "group";
  return out;
}

task<std::vector<group_reading>> groups_of(const call& asked, group_query query) {
  const auto records = co_await read_lane_records(asked.api);
  groups_reading read =
      co_await read_groups(asked.api, asked.lane->name, records.at(asked.lane->name), std::move(query));
  co_return std::move(read.groups);
}

task<response> list_groups(call& asked) {
  asked.expect_query({"sort", "limit", "cursor"});
  const auto limit =
      static_cast<std::size_t>(asked.number("limit", 1, max_group_page).value_or(default_group_page));
  group_query query{.sort = fields::chosen<group_sort>("sort", asked.parameter("sort").value_or("name")),
                    .limit = limit + 1};
  const bool by_name = query.sort == group_sort::name;
  if (by_name)
    query.from = asked.parameter("cursor").value_or("");
  else
    query.skip = asked.number("cursor", 0, max_group_offset).value_or(0);
  const std::vector<group_reading> found = co_await groups_of(asked, query);

  boost::json::object out{{"groups", boost::json::array{}}, {"next", nullptr}};
  for (const group_reading& each : found | std::views::take(limit))
    out["groups"].get_array().push_back(group_json(each));
  if (found.size() > limit) out["next"] = by_name ? found.back().name : std::to_string(query.skip + limit);
  co_return ok(out);
}

limits overrides_in(const fields& in) {
  const auto count = [&in](std::string_view name, int most) {
    return in.integer(name, 1, most).transform([](std::int64_t number) { return static_cast<int>(number); });
  };
  const auto rate = in.text("rate");
  const limits set{count("weight", max_weight), count("max_running", max_limit), rate.and_then(parse_rate),
                   count("burst", max_limit),
                   in.given("paused") ? std::optional{in.flag("paused")} : std::nullopt};
  if (rate && !set.rate) fields::reject("rate", fmt::format("must be {}", rate_form));
  return set;
}

/// A `PATCH` leaves alone what it does not name, and drops what it gives as null.
overrides_edit edit_in(const request& message) {
  if (message.method == "DELETE") return [](const limits&) { return limits{}; };
  const fields in{message.body, {"weight", "max_running", "rate", "burst", "paused"}};
  const limits given = overrides_in(in);
  const auto keeps = [&](std::string_view name) { return message.method == "PATCH" && !in.raw(name); };
  const std::array kept{keeps("weight"), keeps("max_running"), keeps("rate"), keeps("burst"),
                        keeps("paused")};
  return [given, kept](const limits& old) {
    const auto [weight, max_running, rate, burst, paused] = kept;
    return limits{(weight ? old : given).weight, (max_running ? old : given).max_running,
                  (rate ? old : given).rate, (burst ? old : given).burst, (paused ? old : given).paused};
  };
}

task<response> override_group(call& asked) {
  const std::string& name = asked.path.at("name");
  if (name.size() > max_name_size || valid_utf8(name) != name)
    fields::reject("name", fmt::format("must be UTF-8 of at most {} bytes", max_name_size));
  if (name == "*" && asked.message.method != "DELETE")
    fields::reject(
        "name",
        R"(cannot be *; limits for every group go under [lanes.LANE.groups."*"] in the configuration)");
  const overrides_edit edit = edit_in(asked.message);
  must(co_await ask<void>([&](auto answer) {
    asked.api.queue().override_group(asked.lane->name, name, edit, std::move(answer));
  }));

  const group_query this_one{.from = name, .limit = 1};
  const std::vector<group_reading> found = co_await groups_of(asked, this_one);
  const group_reading group =
      !found.empty() && found.front().name == name ? found.front() : group_reading{name};
  spdlog::info("group {} of lane {} was given the overrides {} with the token {}", name,
               asked.lane->name.value, serialize(limits_json(group.overrides)), asked.caller.name);
  co_return ok(group_json(group));
}

}  // namespace

void add_group_routes(std::vector<route>& routes) {
  routes.push_back({"GET", "/v1/lanes/{lane}/groups", scope::read, list_groups});
  routes.push_back({.method = "PUT",
                    .pattern = "/v1/lanes/{lane}/groups/{name}",
                    .needs = scope::admin,
                    .run = override_group,
                    .repeatable = true});
  routes.push_back({.method = "PATCH",
                    .pattern = "/v1/lanes/{lane}/groups/{name}",
                    .needs = scope::admin,
                    .run = override_group,
                    .repeatable = true});
  routes.push_back({.method = "DELETE",
                    .pattern = "/v1/lanes/{lane}/groups/{name}",
                    .needs = scope::admin,
                    .run = override_group,
                    .repeatable = true});
}

}  // namespace headway::http
