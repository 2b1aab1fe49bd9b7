// Why has my push not run? Find its lineage, and have that explained.
#include <boost/json/array.hpp>
#include <fmt/core.h>

#include "http/api/fields.hpp"
#include "http/api/lanes.hpp"
#include "http/engine/item_json.hpp"
#include "http/inspect/lineage_json.hpp"
#include "http/inspect/routes.hpp"
#include "http/inspect/search.hpp"

namespace headway::http {
namespace {

/// Room for the longest key, or a URL with one in it.
constexpr std::size_t max_search_size = 2 * max_lineage_key_size;

task<response> get_search(call& asked, const std::vector<std::string>& sources, const metrics& counted) {
  asked.expect_query({"q", "lane"});
  const std::string text = required("q", asked.parameter("q"));
  if (text.size() > max_search_size)
    fields::reject("q", fmt::format("must be at most {} bytes", max_search_size));
  search_scope scope{.sources = sources, .names = &asked.api.names()};
  for (const lane_policy& lane : lanes_in_view(asked)) scope.lanes.push_back(lane.name);

  const std::vector<match> found =
      must(co_await asked.api.read([&](store::view& stored) { return search(stored, scope, text); }));
  boost::json::array matches;
  for (const match& each : found)
    matches.push_back(boost::json::object{{"by", name_of(each.by)}, {"item", item_json(*each.found)}});
  boost::json::object out;
  if (matches.empty()) out["downtime"] = downtime_json(counted, wall_time() - activity_log::max_period);
  out["matches"] = std::move(matches);
  co_return ok(out);
}

std::optional<item_id> id_parameter(const call& asked, std::string_view name, std::string_view complaint) {
  return asked.parameter(name).transform([&](const std::string& text) {
    const auto id = parse_item_id(text);
    if (!id) fields::reject(name, complaint);
    return *id;
  });
}

task<response> get_lineage(call& asked, const metrics& counted) {
  asked.expect_query({"key", "item", "limit", "cursor"});
  const lineage_key key = co_await asked.lineage_named(required("key", asked.parameter("key")));
  lineage_request wanted{.key = key,
                         .focus = id_parameter(asked, "item", "must be an item's id"),
                         .before = id_parameter(asked, "cursor", "must be the `next` of an earlier page")};
  if (const auto limit = asked.number("limit", 1, max_lineage_page)) wanted.limit = *limit;

  const lineage_query this_one{.key = key};
  const lane_reading live = co_await read_lane(asked.api, asked.lane->name, this_one);
  std::optional<lineage_page> found = must(co_await asked.api.read([&](store::view& stored) {
    return lineage_json(stored, *asked.lane,
                        {.now = asked.api.queue().now(),
                         .waiting_claims = live.waiting_claims,
                         .last_claim = live.last_claim_at,
                         .away = asked.api.outages().find(asked.lane->name),
                         .blocked = live.blocked},
                        wanted);
  }));
  if (!found)
    throw refused{
        refusal_code::not_found,
        fmt::format("lane {} has no lineage of that key; finished items are removed after its retention",
                    asked.lane->name.value)};
  // A webhook that was sent in a downtime since the latest arrival may be what somebody is looking for.
  if (found->awaits_more_since) found->page["downtime"] = downtime_json(counted, *found->awaits_more_since);
  co_return ok(found->page);
}

}  // namespace

void add_lineage_routes(std::vector<route>& routes, std::vector<std::string> sources,
                        std::shared_ptr<const metrics> counted) {
  routes.push_back({"GET", "/v1/search", scope::read, [sources = std::move(sources), counted](call& asked) {
                      return get_search(asked, sources, *counted);
                    }});
  routes.push_back({"GET", "/v1/lanes/{lane}/lineage", scope::read,
                    [counted = std::move(counted)](call& asked) { return get_lineage(asked, *counted); }});
}

}  // namespace headway::http
