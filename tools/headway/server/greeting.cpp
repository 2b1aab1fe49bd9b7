#include "tools/headway/server/greeting.hpp"

#include <algorithm>
#include <cstdio>

#include <fmt/ranges.h>
#include <unistd.h>

#include "store/base/log.hpp"
#include "store/base/text.hpp"
#include "store/open.hpp"
#include "tools/headway/client/api.hpp"
#include "tools/headway/config/secrets.hpp"
#include "tools/headway/config/warnings.hpp"

namespace headway::server {
namespace {

using client::local_url;

std::string console_link(const config::settings& settings, const http::address& api) {
  const http::token* const admin = settings.admin_token();
  if (settings.open || !admin) return local_url(api) + "/";
  return local_url(api) + "/#token=" + client::escape(admin->secret);
}

bool keeps_token(const config::settings& settings) {
  const std::string file = config::kept_token_file(settings);
  return !settings.open &&
         std::ranges::count(settings.secret_origins, file, &config::secret_origin::place) > 0;
}

/// What a client command needs to find this server, beyond the defaults.
std::string client_flags(const config::settings& settings, const http::address& api) {
  const config::settings defaults;
  std::string flags;
  if (api != defaults.api_listen) flags += " --api " + local_url(api);
  if (settings.data != defaults.data && keeps_token(settings)) flags += " --data " + settings.data.string();
  return flags;
}

}  // namespace

void greet(const config::settings& settings, const http::address& hooks, const http::address& api) {
  spdlog::info("Headway {} keeps its data in {}", HEADWAY_VERSION,
               store::describe({.folder = settings.data, .url = settings.store}));
  if (settings.open) {
    spdlog::warn("the server is open: it asks for no signature and no token");
  } else {
    for (const config::secret_origin& each : settings.secret_origins)
      spdlog::info("{} is in {}", each.setting, each.place);
  }
  for (const http::source& source : settings.sources) {
    if (!source.polled().empty())
      spdlog::info("source {} polls {} every {}", source.name, fmt::join(source.polled(), ", "),
                   format_duration(source.head_reconciler->interval));
    spdlog::info("source {} takes {} webhooks at /hooks/{}", source.name, source.provider, source.name);
  }
  for (const config::lane_settings& lane : settings.lanes)
    if (lane.job || !lane.own_worker().empty())
      spdlog::info("lane {} {}", lane.policy.name.value, config::who_works_on(lane));
  for (const std::string& doubt : config::doubts_about(settings)) spdlog::warn("{}", doubt);
  spdlog::info("webhooks on http://{}", to_string(hooks));
  spdlog::info("API on http://{}", to_string(api));

  const std::string flags = printable(client_flags(settings, api));
  if (!settings.open && !keeps_token(settings))
    spdlog::info("client commands need the token in HEADWAY_TOKEN");
  if (isatty(STDERR_FILENO) == 0 || settings.log.format != cli::log_format::text) {
    spdlog::info("next, try `headway status{}`, or the console at {}/", flags, local_url(api));
    return;
  }
  if (std::ranges::any_of(settings.lanes,
                          [](const config::lane_settings& lane) { return lane.job.has_value(); })) {
    fmt::print(
        stderr,
        "\nThe console:  {}\n\nPush to a pull request, or try `headway top{}` in another terminal.\n\n",
        console_link(settings, api), flags);
    return;
  }
  fmt::print(stderr,
             "\nThe console:  {}\n\nTry next, in another terminal:\n"
             "  headway send --help     post a webhook as its forge would\n"
             "  headway work{} -- cat\n"
             "  headway status{}\n\n",
             console_link(settings, api), flags, flags);
}

}  // namespace headway::server
