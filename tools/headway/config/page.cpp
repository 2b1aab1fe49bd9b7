// What `status` and `post_to` imply, and what they need.
#include <algorithm>

#include <fmt/format.h>

#include "http/forges/provider.hpp"
#include "tools/headway/config/steps.hpp"
#include "tools/headway/config/suggest.hpp"

namespace headway::config {
namespace {

/// Only a server that dies in the middle of a write uses one up.
constexpr int attempts_at_a_write = 1000;

lane_settings lane_of_statuses() {
  return {.policy = {.name = status_lane(),
                     .max_attempts = attempts_at_a_write,
                     .retention = std::chrono::days{1},
                     .remember = std::chrono::days{1},
                     .group_limits = {{"*", {.max_running = 1}}},
                     .writes_to_forge = true}};
}

bool feeds(const http::source& from, const lane_settings& lane) {
  return from.all_lanes().contains(lane.policy.name);
}

void expect_to_write(const settings_file& file, const std::string& path, const http::source& to) {
  if (!http::provider_named(to.provider).api)
    file.fail(path, fmt::format("needs GitHub, GitLab, Gitea or Forgejo, and source {} has the provider {}",
                                to.name, to.provider));
  if (!to.api) file.fail(path, fmt::format("needs credentials under [sources.{}.api]", to.name));
}

void check_post_to(const settings_file& file, const settings& loaded, const lane_settings& lane) {
  const std::string path = lane.table() + ".post_to";
  std::vector<std::string> names(loaded.sources.size());
  std::ranges::transform(loaded.sources, names.begin(), &http::source::name);
  for (const std::string& name : lane.post_to) {
    const auto found = std::ranges::find(loaded.sources, name, &http::source::name);
    if (found == loaded.sources.end())
      file.fail(path, fmt::format("needs the source {0}, and there is no [sources.{0}]; {1}", name,
                                  suggest(name, names)));
    expect_to_write(file, path, *found);
  }
}

}  // namespace

void expand_page(const settings_file& file, settings& loaded) {
  bool any_status = false;
  for (lane_settings& lane : loaded.lanes) {
    lane.policy.writes_to_forge = !lane.post_to.empty();
    if (lane.policy.writes_to_forge && !file.has(lane.table() + ".max_attempts"))
      lane.policy.max_attempts = attempts_at_a_write;
    if (!lane.policy.status) continue;
    any_status = true;
    // A true head that is skipped could not be merged.
    for (http::source& each : loaded.sources)
      if (each.api && feeds(each, lane) && !file.has("sources." + each.name + ".verify_head"))
        each.verify_head = true;
  }
  if (any_status) loaded.lanes.push_back(lane_of_statuses());
}

void check_page(const settings_file& file, const settings& loaded) {
  for (const lane_settings& lane : loaded.lanes) {
    check_post_to(file, loaded, lane);
    if (!lane.policy.status) continue;
    const std::string path = lane.table() + ".status";
    const auto feeds_it = [&lane](const http::source& each) { return feeds(each, lane); };
    if (std::ranges::none_of(loaded.sources, feeds_it))
      file.fail(path, "does nothing, since no source feeds the lane");
    for (const http::source& each : loaded.sources)
      if (feeds_it(each)) expect_to_write(file, path, each);
  }
}

}  // namespace headway::config
