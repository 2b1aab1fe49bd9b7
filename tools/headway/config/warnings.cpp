#include "tools/headway/config/warnings.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "http/forges/provider.hpp"
#include "http/wire/url.hpp"
#include "store/base/system.hpp"
#include "store/base/text.hpp"
#include "tools/headway/config/rule_warnings.hpp"
#include "tools/headway/config/secrets.hpp"

namespace headway::config {
namespace {

void doubt_events(const http::source& from, doubt_list& doubts) {
  std::vector lists{from.replaceable.value_or(http::event_list{}), from.barriers, from.ignore};
  for (const http::event_route& route : from.routes) lists.push_back(route.events);
  for (const http::event_list& events : lists)
    for (const std::string& event : events)
      if (const auto meant = event_meant_by(event, {&from}))
        doubts.push_back(
            fmt::format("sources.{} lists the event {}; did you mean {}?", from.name, event, *meant));
}

void doubt_replaceable(const http::source& from, doubt_list& doubts) {
  if (!from.replaceable) return;
  const auto has_key = [](const http::event_rule& rule) { return rule.sets.key.has_value(); };
  if (std::ranges::any_of(*from.shaping, [&](const auto& lane) {
        return std::ranges::any_of(lane.second.event_rules, has_key);
      }))
    return;
  const auto& starts = http::provider_named(from.provider).coalescing_events;
  for (const std::string& event : *from.replaceable) {
    const auto fits = [&](std::string_view start) {
      return event.starts_with(start) || start.starts_with(event + '.');
    };
    if (!starts.empty() && std::ranges::none_of(starts, fits))
      doubts.push_back(fmt::format(
          "sources.{} lists {} as replaceable, but that event names nothing to coalesce by, so each one runs",
          from.name, event));
  }
}

void doubt_source(const http::source& from, const settings& loaded, doubt_list& doubts) {
  doubt_events(from, doubts);
  doubt_replaceable(from, doubts);
  doubt_routes(from, doubts);
  for (const http::provider& other : http::providers())
    if (!from.provider.starts_with(other.name) && lower_case(from.name).starts_with(other.name))
      doubts.push_back(fmt::format(R"(sources.{} takes {} webhooks; should it have provider = "{}"?)",
                                   from.name, from.provider, other.name));

  if (from.provider == "github" && environment_variable(default_secret_variable) &&
      std::ranges::count(loaded.secret_origins, kept_secret_file(loaded, from).string(),
                         &secret_origin::place) > 0)
    doubts.push_back(
        fmt::format(R"({1} is set, but sources.{0} has a secret of its own; add secret = "env:{1}")",
                    from.name, default_secret_variable));
}

std::vector<std::string> groups_with_idle_burst(const lane_policy& policy) {
  const auto each_group = policy.group_limits.find("*");
  const bool rate_for_each = each_group != policy.group_limits.end() && each_group->second.rate;
  std::vector<std::string> names;
  for (const auto& [name, set] : policy.group_limits)
    if (name != "*" && set.burst && !set.rate && !rate_for_each) names.push_back(name);
  return names;
}

void doubt_lane(const lane_settings& lane, const std::vector<const http::source*>& sources,
                const settings& loaded, doubt_list& doubts) {
  const lane_policy& policy = lane.policy;
  const auto doubt = [&](std::string_view what) {
    doubts.push_back(fmt::format("{} {}", lane.table(), what));
  };
  if (policy.kind == lane_kind::publication &&
      (policy.debounce > duration{} || policy.order != lane_order::source))
    doubt("is a publication lane, where debounce and order do nothing");
  if (policy.retry_delay_max < policy.retry_delay)
    doubt("has a retry_delay_max that cuts its retry_delay short");
  if (policy.debounce_max < policy.debounce) doubt("has a debounce_max that cuts its debounce short");
  for (const std::string& name : groups_with_idle_burst(policy))
    doubt(fmt::format("gives the group {} a burst, which does nothing without a rate", name));
  for (const http::source* from : sources) {
    if (const duration window = http::provider_named(from->provider).redelivery_window;
        policy.retention < window)
      doubt(fmt::format(
          "has a retention below the {} in which sources.{} can send a delivery again, so one may run twice",
          format_duration(window), from->name));
    const auto is_public = [](const std::string& secret) { return secret.starts_with("whpk_"); };
    if (lane.forward && lane.forward->secret.empty() && !from->secrets.empty() &&
        std::ranges::all_of(from->secrets, is_public))
      doubt(fmt::format("forwards for sources.{}, whose public key cannot sign; set forward.secret",
                        from->name));
  }
  if (lane.job && policy.max_runtime <= lane.job->timeout)
    doubt("has a max_runtime that cuts its timeout short, so a run that hangs is tried again");
  if (lane.job && loaded.open) doubt("has runs that can call the API, since --open needs no token");
  if (!lane.forward) return;
  if (policy.kind == lane_kind::coalescing && sources.empty())
    doubt("forwards, but no source delivers to it");
  const http::address bot = http::parse_url(lane.forward->url)->server;
  if (bot == loaded.listen || (bot.port == loaded.listen.port && http::is_loopback(bot.host)))
    doubt("forwards to the port that Headway itself listens on");
}

}  // namespace

std::string who_works_on(const lane_settings& lane) {
  if (lane.job && lane.job->concurrency == 0) return "waits for `headway work --job`";
  if (lane.job)
    return fmt::format("runs its job {} a sandbox, {} at a time", lane.job->sandbox ? "in" : "without",
                       lane.job->concurrency);
  if (lane.command)
    return fmt::format("runs {}, {} at a time", lane.command->argv.front(), lane.command->concurrency);
  if (!lane.post_to.empty()) return fmt::format("posts comments to {}", fmt::join(lane.post_to, ", "));
  if (lane.policy.writes_to_forge) return "writes the commit statuses";
  if (!lane.forward) return "waits for workers to claim";
  return fmt::format("forwards to {}, {} at a time", http::parse_url(lane.forward->url)->origin(),
                     lane.forward->concurrency);
}

std::vector<std::string> doubts_about(const settings& loaded) {
  doubt_list doubts;
  for (const http::source& from : loaded.sources) doubt_source(from, loaded, doubts);
  const feeders feeding = feeders_in(loaded);
  for (const lane_settings& lane : loaded.lanes)
    doubt_lane(lane, feeding.at(lane.policy.name), loaded, doubts);
  doubt_shaping(loaded, feeding, doubts);
  for (const secret_origin& origin : loaded.secret_origins)
    if (origin.looks_like_reference)
      doubts.push_back(
          origin.setting +
          R"( is taken as the secret itself; to read it from elsewhere, write "env:NAME" or "file:PATH")");
  return doubts;
}

}  // namespace headway::config
