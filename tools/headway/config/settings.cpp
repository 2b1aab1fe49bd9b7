#include "tools/headway/config/settings.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "http/wire/url.hpp"
#include "store/base/system.hpp"
#include "store/base/text.hpp"
#include "tools/headway/config/secrets.hpp"
#include "tools/headway/config/steps.hpp"

namespace headway::config {
namespace {

void override_address(http::address& setting, std::string_view flag, const std::string& given) {
  if (given.empty()) return;
  const auto parsed = http::parse_address(given);
  if (!parsed) throw cli::usage_error{fmt::format("{} must be HOST:PORT, as in 127.0.0.1:8080", flag)};
  setting = *parsed;
}

/// The flag is for the simple case, in which all sources deliver to one lane.
void override_forward(settings& loaded, const std::string& url) {
  if (const auto fault = http::url_fault(url)) throw cli::usage_error{"--forward " + *fault};
  const auto same_lane = [&loaded](const http::source& each) {
    return each.lanes.size() == 1 && each.lanes == loaded.sources.front().lanes;
  };
  if (loaded.sources.empty() || !std::ranges::all_of(loaded.sources, same_lane))
    throw cli::usage_error{"--forward needs sources that share one lane; set [lanes.NAME.forward] instead"};
  lane_settings& lane = *std::ranges::find(loaded.lanes, loaded.sources.front().lanes.front(),
                                           [](const lane_settings& each) { return each.policy.name; });
  if (lane.job)
    throw cli::usage_error{"--forward needs a lane that is no job's; add [lanes.webhooks.forward] instead"};
  if (lane.command)
    throw cli::usage_error{
        fmt::format("--forward would compete with lanes.{}.command; keep one", lane.policy.name.value)};
  if (!lane.forward) lane.forward.emplace();
  lane.forward->url = url;
}

void check_addresses(const settings& loaded) {
  if (!loaded.advertise.empty() && loaded.store.empty())
    throw cli::failure{"advertise is for nodes that share a PostgreSQL store, and store is not set"};
  if (loaded.listen == loaded.api_listen && loaded.listen.port != 0)
    throw cli::failure{printable(fmt::format(
        "listen and api_listen are both {}; the API needs a port of its own", to_string(loaded.listen)))};
  for (const auto& [name, where] :
       {std::pair{"listen", loaded.listen}, std::pair{"api_listen", loaded.api_listen}})
    if (loaded.open && !http::is_loopback(where.host))
      throw cli::failure{
          printable(fmt::format("--open checks no signature or token, so {} must be a loopback "
                                "address, not {}",
                                name, to_string(where)))};
}

void note_kept_secrets(settings& loaded) {
  std::vector<std::string> missing;
  const auto note = [&](const std::string& setting, const std::filesystem::path& file) {
    missing.push_back(setting);
    if (loaded.store.empty()) loaded.secret_origins.push_back({setting, file});
  };
  if (!loaded.admin_token()) note(std::string{admin_token_name}, kept_token_file(loaded));
  for (const http::source& each : loaded.sources)
    if (each.secrets.empty())
      note(fmt::format("sources.{}.secret", each.name), kept_secret_file(loaded, each));
  if (!loaded.store.empty() && !loaded.open && !missing.empty())
    throw cli::failure{fmt::format(
        "with a PostgreSQL store every node needs the same secrets, so none is made at first start; set {}",
        fmt::join(missing, ", "))};
}

}  // namespace

std::string lane_settings::own_worker() const {
  if (command) return "command";
  if (forward) return "forward";
  if (job && job->concurrency > 0) return "job";
  return policy.writes_to_forge ? "forge" : "";
}

std::vector<lane_policy> settings::policies() const {
  std::vector<lane_policy> all(lanes.size());
  std::ranges::transform(lanes, all.begin(), &lane_settings::policy);
  return all;
}

const http::token* settings::admin_token() const {
  const auto found = std::ranges::find(tokens, admin_token_name, &http::token::name);
  return found == tokens.end() ? nullptr : &*found;
}

std::vector<cli::option> server_options(flags& into) {
  return {{"--config", "FILE", "The TOML file with the settings (default: none)", &into.config},
          {"--data", "DIR", "The data folder (default: HEADWAY_DATA, or headway-data)", &into.data},
          {"--listen", "HOST:PORT", "Where webhooks arrive (default: 127.0.0.1:8080)", &into.listen},
          {"--api-listen", "HOST:PORT", "Where the API and the console are (default: 127.0.0.1:8081)",
           &into.api_listen},
          {"--forward", "URL", "Deliver the webhooks to this bot", &into.forward},
          {"--advertise", "URL", "With a PostgreSQL store: where the other nodes reach this one's API port",
           &into.advertise},
          {"--open", "", "For trying things out on loopback: need no signature or token", &into.open}};
}

settings load(const flags& given, const std::function<void(settings&)>& adjust) {
  settings loaded{.open = given.open, .without_secrets = given.without_secrets};
  if (const auto folder = environment_variable("HEADWAY_DATA")) loaded.data = *folder;
  const settings_file file{given.config};
  loaded.file = given.config;
  loaded.digests = file.digests();
  read(file, loaded);
  expand_jobs(file, loaded);
  expand(file, loaded);
  expand_page(file, loaded);
  check_links(file, loaded);
  check_page(file, loaded);

  if (!given.data.empty()) loaded.data = given.data;
  override_address(loaded.listen, "--listen", given.listen);
  override_address(loaded.api_listen, "--api-listen", given.api_listen);
  if (!given.forward.empty()) override_forward(loaded, given.forward);
  if (!given.advertise.empty()) {
    if (const auto fault = http::url_fault(given.advertise)) throw cli::usage_error{"--advertise " + *fault};
    loaded.advertise = given.advertise;
  }
  if (given.without_secrets) return loaded;
  if (adjust) adjust(loaded);
  check_addresses(loaded);
  note_kept_secrets(loaded);
  return loaded;
}

}  // namespace headway::config
