// The server itself: who the caller is, where webhooks go, and what has kept some from arriving.
#include <algorithm>

#include <boost/json.hpp>

#include "http/engine/item_json.hpp"
#include "http/inspect/routes.hpp"

namespace headway::http {
namespace {

/// A token for some lanes sees the sources that feed them.
bool sees(const token& caller, const source& from) {
  return std::ranges::any_of(from.all_lanes(), [&](const lane_name& lane) { return caller.reaches(lane); });
}

boost::json::object token_json(const token& caller) {
  boost::json::object out{{"name", caller.name}, {"lanes", nullptr}};
  boost::json::array& scopes = out["scopes"].emplace_array();
  for (const auto& [which, name] : enumerators<scope>)
    if (caller.require(which)) scopes.emplace_back(name);
  if (!caller.lanes) return out;
  boost::json::array& lanes = out["lanes"].emplace_array();
  for (const lane_name& each : *caller.lanes) lanes.emplace_back(each.value);
  return out;
}

boost::json::object chore_json(recovery_kind kind, const recovery_board::entry& chore) {
  boost::json::object out{
      {"kind", name_of(kind)}, {"recovered", chore.recovered}, {"unrecoverable", chore.unrecoverable}};
  if (chore.succeeded_at) out["succeeded_at"] = format_time(*chore.succeeded_at);
  if (chore.failing_since) out["failing_since"] = format_time(*chore.failing_since);
  if (chore.failing_since) out["error"] = valid_utf8(chore.error);
  if (chore.took) out["pass_ms"] = chore.took->count();
  if (chore.slowed_until) out["slowed_until"] = format_time(*chore.slowed_until);
  return out;
}

boost::json::object source_json(const call& asked, const source& from, const server_facts& facts) {
  boost::json::object out{{"name", from.name}, {"provider", from.provider}, {"path", "/hooks/" + from.name}};
  boost::json::array& lanes = out["lanes"].emplace_array();
  for (const lane_name& each : from.all_lanes())
    if (asked.caller.reaches(each)) lanes.emplace_back(each.value);
  if (asked.caller.require(scope::admin) && facts.secret_places.contains(from.name))
    out["secret_in"] = valid_utf8(facts.secret_places.at(from.name));
  if (const auto found = facts.writers_refused.find(from.name); found != facts.writers_refused.end())
    if (const std::string why = found->second(); !why.empty()) out["writers_refused"] = valid_utf8(why);
  if (!from.polled().empty()) out["poll"] = boost::json::value_from(from.polled());
  boost::json::array& chores = out["recovery"].emplace_array();
  for (const auto& [which, chore] : asked.api.recovery().read())
    if (which.first == from.name) chores.emplace_back(chore_json(which.second, chore));
  return out;
}

task<response> get_server(call& asked, const server_facts& facts, const metrics& counted) {
  boost::json::object out;
  out["token"] = token_json(asked.caller);
  if (!asked.caller.require(scope::read)) co_return ok(out);
  out["version"] = facts.version;
  out["started_at"] = format_time(counted.started_at());
  out["webhook_port"] = facts.webhook_port;
  out["open"] = facts.open;
  out["downtime"] = downtime_json(counted, {});
  boost::json::array& sources = out["sources"].emplace_array();
  for (const source& from : facts.sources)
    if (sees(asked.caller, from)) sources.emplace_back(source_json(asked, from, facts));
  boost::json::object& workers = out["workers"].emplace_object();
  for (const auto& [lane, kind] : facts.workers)
    if (asked.caller.reaches(lane)) workers[lane.value] = kind;
  co_return ok(out);
}

boost::json::object turned_away_json(const turned_away::entry& event) {
  boost::json::object out{{"at", format_time(event.at)}, {"first_at", format_time(event.first_at)},
                          {"source", event.source},      {"code", event.code},
                          {"detail", event.detail},      {"count", event.count}};
  out["warns"] = event.warns(wall_time());
  if (event.verified_at) out["verified_at"] = format_time(*event.verified_at);
  const item_facts& facts = event.facts;
  for (const auto& [name, text] : {std::pair{"path", event.path},
                                   {"delivery_id", facts.delivery_id},
                                   {"event", facts.event},
                                   {"action", facts.action},
                                   {"repository", facts.repository},
                                   {"head", facts.head}})
    if (!text.empty()) out[name] = text;
  if (facts.number) out["number"] = *facts.number;
  return out;
}

task<response> get_turned_away(call& asked, const server_facts& facts, const metrics& counted) {
  boost::json::object out;
  boost::json::array& events = out["events"].emplace_array();
  for (const turned_away::entry& each : counted.webhooks_turned_away.read()) {
    const auto from = std::ranges::find(facts.sources, each.source, &source::name);
    if (!asked.caller.lanes || (from != facts.sources.end() && sees(asked.caller, *from)))
      events.emplace_back(turned_away_json(each));
  }
  co_return ok(out);
}

}  // namespace

boost::json::array downtime_json(const metrics& counted, time_point since) {
  constexpr std::size_t max_listed_downtimes = 10;
  boost::json::array out;
  for (const downtime& each : counted.history.downtime_since(since))
    if (out.size() < max_listed_downtimes)
      out.emplace_back(boost::json::object{
          {"from", format_time(each.from)}, {"until", format_time(each.until)}, {"clean", each.clean}});
  return out;
}

void add_server_routes(std::vector<route>& routes, server_facts facts,
                       std::shared_ptr<const metrics> counted) {
  routes.push_back({"GET", "/v1/server", std::nullopt,
                    [facts, counted](call& asked) { return get_server(asked, facts, *counted); }});
  routes.push_back({"GET", "/v1/turned-away", scope::read,
                    [facts = std::move(facts), counted = std::move(counted)](call& asked) {
                      return get_turned_away(asked, facts, *counted);
                    }});
}

}  // namespace headway::http
