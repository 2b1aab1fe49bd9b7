// Why has my push not run? Find its lineage, and have that explained.
#include <algorithm>

#include <boost/json/array.hpp>
#include <fmt/core.h>

#include "http/api/fields.hpp"
#include "http/api/lanes.hpp"
#include "http/engine/item_json.hpp"
#include "http/inspect/lineage_json.hpp"
#include "http/inspect/match_json.hpp"
#include "http/inspect/routes.hpp"

namespace headway::http {
namespace {

/// Room for the longest key, or a URL with one in it.
constexpr std::size_t max_search_size = 2 * max_lineage_key_size;

task<boost::json::array> describe_matches(call& asked, const std::vector<match>& matches,
                                          const std::vector<lane_policy>& lanes) {
  std::set<std::string> taken;
  for (const match& each : matches) {
    const lease_query its_lock{.lock = each.found->facts.lock};
    if (!each.found->waiting() || each.found->facts.lock.empty()) continue;
    const supervisor_reading read = co_await read_supervisor(asked.api, its_lock);
    if (read.lock.holder) taken.insert(each.found->facts.lock);
  }
  const auto describe = [&](store::view& stored) { return matches_json(stored, matches, lanes, taken); };
  co_return must(co_await asked.api.read(describe));
}

boost::json::array ignored_json(const std::vector<ignored_webhook>& traces) {
  boost::json::array out;
  for (const ignored_webhook& each : traces) {
    boost::json::object one{{"at", format_time(each.at)},
                            {"lane", each.lane.value},
                            {"by", each.by},
                            {"push", each.push},
                            {"source", each.source}};
    for (const auto& [name, text] : {std::pair{"key", each.key.value},
                                     {"delivery_id", each.delivery_id},
                                     {"event", each.event},
                                     {"action", each.action},
                                     {"head", each.head}})
      if (!text.empty()) one[name] = text;
    out.push_back(std::move(one));
  }
  return out;
}

task<response> get_search(call& asked, const std::vector<std::string>& sources, const metrics& counted) {
  asked.expect_query({"q", "lane"});
  const std::string text = required("q", asked.parameter("q"));
  if (text.size() > max_search_size)
    fields::reject("q", fmt::format("must be at most {} bytes", max_search_size));
  const search_scope scope{lanes_in_view(asked), sources, &asked.api.names(), &counted.webhooks_ignored};

  const findings found =
      must(co_await asked.api.read([&](store::view& stored) { return search(stored, scope, text); }));
  boost::json::object out{{"more", found.more}, {"ignored", ignored_json(found.ignored)}};
  boost::json::array matches = co_await describe_matches(asked, found.matches, scope.lanes);
  out["matches"] = std::move(matches);
  matches = co_await describe_matches(asked, found.without_commit, scope.lanes);
  if (!found.commit.empty()) out["commit"] = found.commit;
  if (!matches.empty()) out["without_commit"] = std::move(matches);
  if (found.matches.empty()) out["downtime"] = downtime_json(counted, wall_time() - activity_log::max_period);
  co_return ok(out);
}

/// A trace has its repository's name as the payload gave it, which may be a later one than the key's.
std::vector<ignored_webhook> ignored_in(const call& asked, const lineage_key& key, const ignored_log& log) {
  const std::string ending = key.value.substr(std::min(key.value.find_first_of("#@"), key.value.size()));
  return log.find(
      [&](const ignored_webhook& trace) {
        return trace.lane == asked.lane->name && trace.key.value.ends_with(ending) &&
               std::ranges::count(asked.api.names().spellings_of(trace.key.value), key) > 0;
      },
      max_ignored_shown);
}

task<response> get_lineage(call& asked, const metrics& counted) {
  asked.expect_query({"key", "item", "limit", "cursor"});
  const lineage_key key = co_await asked.lineage_named(required("key", asked.parameter("key")));
  lineage_request wanted{.key = key, .focus = asked.id("item", "an item's id"), .before = asked.cursor()};
  wanted.may_see = [&asked](const lane_name& lane) { return asked.caller.reaches(lane); };
  if (const auto limit = asked.number("limit", 1, max_lineage_page)) wanted.limit = *limit;

  const lineage_query this_one{.key = key};
  const lane_reading live = co_await read_lane(asked.api, asked.lane->name, this_one);
  rules::lane_situation around{.now = asked.api.queue().now(),
                               .waiting_claims = live.waiting_claims,
                               .last_claim = live.last_claim_at,
                               .away = asked.api.outages().find(asked.lane->name),
                               .blocked = live.blocked,
                               .may_name = wanted.may_see};
  const auto explain = [&](store::view& stored) { return lineage_json(stored, *asked.lane, around, wanted); };
  std::optional<lineage_page> found = must(co_await asked.api.read(explain));
  if (found && !found->lock.empty()) {
    const lease_query its_lock{.lock = found->lock};
    const supervisor_reading read = co_await read_supervisor(asked.api, its_lock);
    around.lock = read.lock;
    found = must(co_await asked.api.read(explain));
  }
  if (!found)
    throw refused{
        refusal_code::not_found,
        fmt::format("lane {} has no lineage of that key; finished items are removed after its retention",
                    asked.lane->name.value)};
  found->page["ignored"] = ignored_json(ignored_in(asked, key, counted.webhooks_ignored));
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
