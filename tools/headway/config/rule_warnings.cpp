#include "tools/headway/config/rule_warnings.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "http/forges/provider.hpp"
#include "tools/headway/config/suggest.hpp"

namespace headway::config {
namespace {

/// Whether every event of that name is also one of the wider name, as `pull_request` is wider than its
/// actions.
bool falls_under(const std::string& event, const std::string& wider) {
  return event == wider || event.starts_with(wider + '.');
}

/// Whether all that meets the first conditions surely meets the second.
bool implies(const written_rule::conditions& narrow, const written_rule::conditions& wide) {
  return std::ranges::all_of(wide, [&](const auto& wanted) {
    const auto given = narrow.find(wanted.first);
    return given != narrow.end() && std::ranges::all_of(given->second, [&](const std::string& value) {
             return std::ranges::any_of(wanted.second, [&](const std::string& other) {
               return other == "*" || (wanted.first == "event" ? falls_under(value, other) : value == other);
             });
           });
  });
}

bool is_exact(const std::string& value) {
  return !value.contains('*') && !value.starts_with('/');
}

/// Those that feed the rule's lane, and that its `source` allows.
std::vector<const http::source*> sources_seen_by(const written_rule& rule, const feeders& feeding) {
  std::vector<const http::source*> sources = feeding.at(rule.lane);
  if (const auto named = rule.when.find("source");
      named != rule.when.end() && std::ranges::all_of(named->second, is_exact))
    std::erase_if(sources, [&](const http::source* from) { return !named->second.contains(from->name); });
  return sources;
}

void doubt_facts(const written_rule& rule, const std::vector<const http::source*>& sources,
                 doubt_list& doubts) {
  for (const http::source* from : sources) {
    for (const http::fact each : http::provider_named(from->provider).facts_not_given)
      if (const std::string name{name_of(each)}; rule.when.contains(name) || rule.unless.contains(name))
        doubts.push_back(fmt::format("{} asks for {}, which the {} webhooks of sources.{} never have",
                                     rule.place, name, from->provider, from->name));
  }
  for (const written_rule::conditions* all : {&rule.when, &rule.unless})
    for (const std::string& event : all->contains("event") ? all->at("event") : std::set<std::string>{})
      if (const auto meant = is_exact(event) ? event_meant_by(event, sources) : std::nullopt)
        doubts.push_back(fmt::format("{} names the event {}; did you mean {}?", rule.place, event, *meant));
}

/// Whether earlier rules match all that it does, and leave it no effect.
bool is_shadowed(const written_rule& rule, std::span<const written_rule> earlier) {
  std::set<std::string> open = rule.effects;
  for (const written_rule& other : earlier)
    if (other.lane == rule.lane && implies(rule.when, other.when) &&
        (other.unless.empty() || other.unless == rule.unless))
      for (const std::string& effect : other.effects) open.erase(effect);
  return open.empty();
}

}  // namespace

void doubt_shaping(const settings& loaded, const feeders& feeding, doubt_list& doubts) {
  const std::span all{loaded.written_rules};
  for (std::size_t n = 0; n < all.size(); ++n) {
    const written_rule& rule = all[n];
    const std::vector<const http::source*> sources = sources_seen_by(rule, feeding);
    if (sources.empty())
      doubts.push_back(rule.place + " can never match: no source that it allows delivers to its lane");
    if (!rule.unless.empty() && implies(rule.when, rule.unless))
      doubts.push_back(rule.place + " can never match: its unless holds whenever its when does");
    if (is_shadowed(rule, all.first(n)))
      doubts.push_back(rule.place +
                       " never has an effect: earlier rules set the same for all that it matches");
    doubt_facts(rule, sources, doubts);
  }
}

void doubt_routes(const http::source& from, doubt_list& doubts) {
  http::event_list taken;
  for (std::size_t n = 0; n < from.routes.size(); ++n) {
    for (const std::string& event : from.routes[n].events)
      if (std::ranges::any_of(taken, [&](const std::string& wider) { return falls_under(event, wider); }))
        doubts.push_back(
            fmt::format("sources.{}.routes[{}] can never match {}, which an earlier route takes; "
                        "to send it to both lanes, give that route lanes = [...]",
                        from.name, n, event));
    std::ranges::copy(from.routes[n].events, std::back_inserter(taken));
  }
}

feeders feeders_in(const settings& loaded) {
  feeders found;
  for (const lane_settings& lane : loaded.lanes) found.try_emplace(lane.policy.name);
  for (const http::source& from : loaded.sources)
    for (const lane_name& lane : from.all_lanes()) found[lane].push_back(&from);
  return found;
}

std::optional<std::string> event_meant_by(const std::string& name,
                                          const std::vector<const http::source*>& sources) {
  std::vector<std::string> known;
  for (const http::source* from : sources) {
    const http::provider& sender = http::provider_named(from->provider);
    for (const auto& [other, event] : sender.other_names)
      if (other == name) return std::string{event};
    for (const auto& [event, actions] : sender.known_events) {
      known.emplace_back(event);
      for (const std::string_view action : actions) known.push_back(fmt::format("{}.{}", event, action));
    }
  }
  return misspelling_of(name, known);
}

}  // namespace headway::config
