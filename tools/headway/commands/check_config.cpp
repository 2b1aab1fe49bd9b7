#include <cstdio>
#include <memory>
#include <ranges>

#include <fmt/format.h>

#include "http/shaping/job.hpp"
#include "store/base/log.hpp"
#include "store/base/text.hpp"
#include "tools/headway/cli/command.hpp"
#include "tools/headway/config/job_host.hpp"
#include "tools/headway/config/warnings.hpp"

namespace headway::commands {
namespace {

std::string names_of(const std::vector<lane_name>& lanes) {
  return fmt::format("{}", fmt::join(lanes | std::views::transform(&lane_name::value), " and "));
}

std::string what_source_does(const http::source& source) {
  std::string text =
      fmt::format("{} at /hooks/{}, into {}", source.provider, source.name, names_of(source.lanes));
  for (const http::event_route& route : source.routes)
    text += fmt::format("; {} into {}", fmt::join(route.events, ", "), names_of(route.lanes));
  if (source.verify_head) text += "; verifies heads";
  if (!source.polled().empty())
    text += fmt::format("; polls {} every {}", fmt::join(source.polled(), ", "),
                        format_duration(source.head_reconciler->interval));
  else if (source.head_reconciler)
    text += fmt::format("; {} missed heads every {}",
                        source.head_reconciler->report_only ? "reports" : "recovers",
                        format_duration(source.head_reconciler->interval));
  if (source.recovery)
    text += fmt::format("; fetches missed deliveries every {}", format_duration(source.recovery->interval));
  return text;
}

std::string what_lane_does(const config::lane_settings& lane) {
  std::string text = fmt::format("{}; {}", name_of(lane.policy.kind), config::who_works_on(lane));
  if (!lane.policy.subject.empty()) text += "; its results have the subject " + lane.policy.subject;
  if (lane.policy.status) text += "; keeps the status headway/" + lane.policy.name.value;
  if (lane.policy.notices_to) text += "; its outcomes go to " + lane.policy.notices_to->value;
  return text;
}

std::string what_job_does(const config::lane_settings& lane, const http::job_shaping& takes) {
  std::vector<std::string> occasions;
  occasions.reserve(takes.on.size() + 1);
  for (const http::occasion each : takes.on) occasions.emplace_back(name_of(each));
  if (!takes.trigger.empty()) occasions.push_back("the comment " + takes.trigger);
  std::string text = fmt::format("on {}", fmt::join(occasions, " or "));
  if (takes.on.contains(http::occasion::push))
    text += takes.branches.empty()
                ? "; for the default branch"
                : fmt::format("; for the branches {}", fmt::join(takes.written_branches, ", "));
  if (!lane.job->paths.empty()) text += fmt::format("; if {} has changed", fmt::join(lane.job->paths, ", "));
  if (lane.job->comment)
    text += fmt::format("; posts its {} through {}", name_of(*lane.job->comment), worker::job_comments_lane);
  return fmt::format("{}; runs {}", text, fmt::join(lane.job->argv, " "));
}

/// Only a warning, since a file may be checked on another machine than the server's.
void warn_of_missing_programs(const config::settings& loaded) {
  for (const config::lane_settings& lane : loaded.lanes) {
    try {
      config::check_machine_for(lane, loaded);
    } catch (const cli::failure& cause) {
      spdlog::warn("a server would not start here: {}", cause.what());
    }
  }
}

void print_settings(const config::settings& loaded) {
  const auto row = [](std::string_view label, const std::string& text) {
    fmt::print("  {:<9} {}\n", label, printable(text));
  };
  row("store", loaded.store.empty() ? loaded.data.string() : "PostgreSQL");
  row("webhooks", "http://" + to_string(loaded.listen));
  row("API", "http://" + to_string(loaded.api_listen));
  for (const http::source& source : loaded.sources)
    row("source", source.name + ": " + what_source_does(source));
  if (loaded.sources.empty()) row("source", "none, so no webhook is accepted");
  for (const config::lane_settings& lane : loaded.lanes)
    row("lane", lane.policy.name.value + ": " + what_lane_does(lane));
  for (const config::lane_settings& lane : loaded.lanes)
    if (lane.job)
      row("job",
          lane.policy.name.value + ": " + what_job_does(lane, *loaded.shaping->at(lane.policy.name).job));
  for (const config::secret_origin& origin : loaded.secret_origins)
    row("secret", origin.setting + ": " + origin.place);
}

}  // namespace

cli::command check_config_command() {
  const auto given = std::make_shared<config::flags>();
  const auto file = std::make_shared<std::string>();
  std::vector<cli::option> options = config::server_options(*given);
  options.push_back({"file", "FILE", "The same as --config", file.get()});
  return {.name = "check-config",
          .group = "Start",
          .summary =
              "Check a configuration, and say what a server would do with it\n"
              "It reads the secrets that the file names, shows none, and writes nothing.",
          .examples = "headway check-config headway.toml",
          .options = std::move(options),
          .run = [given, file] {
            if (!file->empty() && !given->config.empty())
              throw cli::usage_error{"give FILE or --config, not both"};
            if (!file->empty()) given->config = *file;
            const config::settings loaded = config::load(*given);
            fmt::print("{}\n", given->config.empty() ? "No file was given. These are the defaults:"
                                                     : printable(given->config) + " is valid.");
            print_settings(loaded);
            std::fflush(stdout);
            for (const std::string& doubt : config::doubts_about(loaded)) spdlog::warn("{}", doubt);
            warn_of_missing_programs(loaded);
            return 0;
          }};
}

}  // namespace headway::commands
