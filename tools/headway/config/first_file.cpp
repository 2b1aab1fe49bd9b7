#include "tools/headway/config/first_file.hpp"

#include <ranges>

#include <boost/algorithm/string/replace.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/ranges.h>

#include "http/forges/forge_guide.hpp"

namespace headway::config {
namespace {

/// A JSON string is one of TOML too, but for that one character.
std::string as_toml(const std::string& text) {
  return boost::replace_all_copy(boost::json::serialize(boost::json::string_view{text}), "\x7f", "\\u007f");
}

std::string run_setting(const std::vector<std::string>& command) {
  if (command.size() == 1) return as_toml(command.front());
  return fmt::format("[{}]", fmt::join(command | std::views::transform(as_toml), ", "));
}

}  // namespace

std::string first_file(const first_settings& chosen) {
  const http::found_repository& at = chosen.repository;
  const std::string trusted =
      chosen.tells_writers
          ? "# Whoever may push may give commands, and so may these accounts."
          : fmt::format("# The forge tells only {} who may push. List here who may give commands.",
                        at.forge->api->guide->for_writers);
  return fmt::format(
      R"(# Start with `headway serve --config headway.toml`. After an edit, run `headway reload`.

[sources.{source}]
api.url = {url}
api.token = "env:{variable}"
{ca_file}# Headway asks the forge every 10 seconds, so it needs no open port.
poll = [{name}]
{trusted}
# trusted = ["NAME"]

# Runs on the newest commit of each pull request, and sets the status headway/check.
# The comment /check runs it again. A stranger's fork waits for the comment /ok COMMIT.
[jobs.check]
run = {run}
# One comment on the pull request has the latest output.
comment = "output"
{sandbox}
# Run only if the pull request changes one of these.
# paths = ["src", "*.tf"]
# Run for pushes to the default branch too.
# on = ["pull_request", "push"]
# A run that takes longer fails.
# timeout = "1h"
)",
      fmt::arg("source", at.forge->name), fmt::arg("url", as_toml(at.api_url)),
      fmt::arg("variable", forge_token_variable),
      fmt::arg("ca_file", chosen.ca_file.empty() ? "" : "api.ca_file = " + as_toml(chosen.ca_file) + '\n'),
      fmt::arg("name", as_toml(at.name)), fmt::arg("trusted", trusted),
      fmt::arg("run", run_setting(chosen.command)),
      fmt::arg("sandbox",
               chosen.sandbox
                   ? "# A run sees the system's programs, and no home folder. Name what else it needs.\n"
                     "# readable = [\"/home/me/.cargo\"]"
                   : "# A pull request's code runs with all the rights of the server's user.\n"
                     "sandbox = false"));
}

}  // namespace headway::config
