// What the file implies, and does not say.
#include <algorithm>
#include <ranges>
#include <set>

#include "tools/headway/config/secrets.hpp"
#include "tools/headway/config/steps.hpp"

namespace headway::config {
namespace {

void add_default_source(settings& loaded) {
  http::source source{.shaping = loaded.shaping};
  const auto takes_it = [&](const lane_settings& lane) {
    return lane.policy.name == source.lanes.front() && lane.policy.kind == lane_kind::coalescing;
  };
  if (std::ranges::none_of(loaded.lanes, takes_it)) return;
  const std::string written = std::string{"env:"} + default_secret_variable;
  if (const auto secret = resolve_secret(written)) {
    source.secrets = {*secret};
    loaded.secret_origins.push_back({"sources.github.secret", written});
    loaded.secrets.variables.emplace_back(default_secret_variable);
    loaded.secrets.values.push_back(*secret);
  }
  loaded.sources.push_back(std::move(source));
}

/// Lanes that get the same events must not supersede each other's results. The first keeps the plain key.
void give_subjects(settings& loaded) {
  std::set<lane_name> later;
  const auto after_the_first = [&](const std::vector<lane_name>& lanes) {
    std::ranges::copy(lanes | std::views::drop(1), std::inserter(later, later.end()));
  };
  for (const http::source& each : loaded.sources) {
    after_the_first(each.lanes);
    for (const http::event_route& route : each.routes) after_the_first(route.lanes);
  }
  for (lane_settings& lane : loaded.lanes)
    if (lane.policy.subject.empty() && later.contains(lane.policy.name))
      lane.policy.subject = lane.policy.name.value;
}

}  // namespace

void expand(const settings_file& file, settings& loaded) {
  if (loaded.lanes.empty())
    loaded.lanes = {{.policy = {.name = {"webhooks"}}},
                    {.policy = {.name = {"publications"}, .kind = lane_kind::publication}}};
  if (!file.has("sources")) add_default_source(loaded);
  give_subjects(loaded);
}

}  // namespace headway::config
