#include <algorithm>

#include <fmt/core.h>

#include "http/forges/provider.hpp"
#include "store/base/text.hpp"
#include "tools/headway/config/tables.hpp"

namespace headway::config {
namespace {

/// A source that is named after a provider needs no `provider`.
const http::provider& read_provider(section& table) {
  std::vector<std::string> names;
  for (const http::provider& each : http::providers()) names.emplace_back(each.name);
  const auto given = table.text("provider");
  std::string name = lower_case(given.value_or(table.name()));
  if (name == "forgejo") name = "gitea";
  if (!given && std::ranges::count(names, name) == 0) name = http::source{}.provider;
  return http::providers()[table.one_of("provider", name, names)];
}

/// A forge's events are all in lower case, and Bitbucket's own spelling has a colon for our dot.
std::optional<http::event_list> read_events(section& table, std::string_view key,
                                            const http::provider& sender) {
  auto events = table.texts(key);
  if (!events || sender.reads_pointers) return events;
  for (std::string& event : *events) {
    event = lower_case(event);
    std::ranges::replace(event, ':', '.');
    if (event.empty() || event.ends_with('.') || event.find_first_of("*, ") != std::string::npos)
      table.fail(key,
                 fmt::format(R"(cannot list "{}"; each entry is one EVENT or EVENT.ACTION, as in "push" or )"
                             R"("pull_request.opened")",
                             event));
  }
  return events;
}

/// `lane` or `lanes`.
void read_lanes(section& table, std::vector<lane_name>& into) {
  if (const auto one = table.text("lane")) into = {{*one}};
  const auto several = table.texts("lanes");
  if (!several) return;
  if (table.has("lane")) table.fail("lanes", "takes the place of lane; keep one");
  if (several->empty()) table.fail("lanes", "is an empty list");
  into.clear();
  for (const std::string& name : *several) into.push_back({name});
}

http::event_route read_route(section& table, const http::provider& sender) {
  http::event_route route;
  assign(route.events, read_events(table, "events", sender));
  read_lanes(table, route.lanes);
  table.finish({"events"});
  return route;
}

std::vector<std::string> read_trusted(section& table) {
  std::vector<std::string> names = table.texts("trusted").value_or(std::vector<std::string>{});
  for (const std::string& name : names)
    if (name.empty() || name.starts_with('@') || name.find_first_of("*,") != std::string::npos)
      table.fail(
          "trusted",
          fmt::format(R"(cannot list "{}"; each entry is one account's whole name, as in "octocat")", name));
  return names;
}

http::fact_pointers read_pointers(section& table) {
  http::fact_pointers at;
  assign(at.event, table.pointer("event"));
  assign(at.key, table.pointer("key"));
  assign(at.version, table.pointer("version"));
  assign(at.head, table.pointer("head"));
  assign(at.before, table.pointer("before"));
  return at;
}

}  // namespace

http::source read_source(section& table, settings& loaded) {
  const http::provider& sender = read_provider(table);
  http::source source{.name = table.name(), .provider = std::string{sender.name}};
  source.secrets = read_secrets(table, "secret", loaded);
  source.shaping = loaded.shaping;
  read_lanes(table, source.lanes);
  source.replaceable = read_events(table, "replaceable", sender);
  assign(source.barriers, read_events(table, "barriers", sender));
  assign(source.ignore, read_events(table, "ignore", sender));
  assign(source.drafts, table.choice<http::draft_role>("drafts"));
  for (section& route : table.listed_tables("routes")) source.routes.push_back(read_route(route, sender));
  if (sender.reads_pointers)
    source.pointers = read_pointers(table);
  else
    source.trusted = read_trusted(table);
  if (sender.api) read_forge_access(table, *sender.api, source, loaded);
  table.finish();

  for (const std::string& secret : source.secrets)
    if (const auto fault = sender.secret_fault != nullptr ? sender.secret_fault(secret) : std::nullopt)
      table.fail("secret", *fault);
  for (const auto& [key, wanted] : {std::pair{"verify_head", source.verify_head},
                                    {"poll", !source.polled().empty()},
                                    {"head_reconciler", source.head_reconciler.has_value()},
                                    {"recovery", source.recovery.has_value()}})
    if (wanted && !source.api)
      table.fail(key, fmt::format("needs credentials under [{}]", table.path_of("api")));
  if (sender.reads_pointers && table.has("version") && !table.has("key"))
    table.fail("version", "does nothing without a key, since each item then stands alone");
  return source;
}

}  // namespace headway::config
