#include <boost/asio/co_spawn.hpp>

#include "store/base/log.hpp"
#include "store/base/text.hpp"
#include "tools/headway/cli/command.hpp"
#include "tools/headway/cli/outlet.hpp"
#include "tools/headway/cli/stop_signals.hpp"
#include "tools/headway/client/blocking.hpp"
#include "tools/headway/config/job_host.hpp"
#include "tools/headway/config/suggest.hpp"
#include "tools/headway/worker/command/command_runner.hpp"
#include "tools/headway/worker/loop/worker.hpp"

namespace headway::commands {
namespace {

struct work_options {
  client::flags server;
  worker::worker_settings worker{.has_own_log = true};
  std::string config;
  std::string job;
  std::vector<std::string> argv;
  std::optional<std::int64_t> concurrency;
  std::optional<std::int64_t> batch;
  std::optional<duration> timeout;
  std::optional<duration> grace;
  bool strangers = false;
  std::string publish_to = worker::command_settings{}.publish_to;
};

worker::command_settings command_to_run(const work_options& given) {
  if (given.argv.empty())
    throw cli::usage_error{"a command is required, after --; or else --config and --job"};
  if (!given.config.empty()) throw cli::usage_error{"--config is for --job"};
  worker::command_settings settings{
      .argv = given.argv, .timeout = given.timeout, .publish_to = given.publish_to};
  settings.concurrency =
      cli::within("--concurrency", given.concurrency.value_or(1), 1, worker::max_concurrency);
  if (given.batch) settings.batch = cli::within("--batch", *given.batch, 1, worker::max_batch);
  if (given.timeout == duration{})
    throw cli::usage_error{"--timeout must be above zero; leave it out for none"};
  settings.grace = given.grace.value_or(settings.grace);
  if (given.strangers) settings.strangers = stranger_handling::run;
  return settings;
}

struct job_to_run {
  worker::job_settings settings;
  worker::job_host host;
};

/// The file's other secrets are the server's, and need not be on this machine.
void check_job_secrets(const config::lane_settings& lane, const config::settings& loaded) {
  for (const auto& [setting, why] : loaded.unread_secrets) {
    const bool fetches =
        lane.job->needs_git() && setting.starts_with("sources.") && setting.contains(".api.");
    if (fetches || setting.starts_with(lane.table() + ".secrets."))
      throw cli::failure{printable(fmt::format("{} {}", setting, why))};
  }
}

job_to_run find_job(const work_options& given) {
  if (given.config.empty()) throw cli::usage_error{"--job needs --config"};
  if (!given.argv.empty() || !given.worker.lane.empty() || given.batch || given.timeout || given.grace ||
      given.strangers || given.worker.cancel_stale)
    throw cli::usage_error{"--job takes its command, its lane and how it is run from the file"};
  const config::settings loaded =
      config::load({.config = given.config, .data = given.server.data, .without_secrets = true});
  std::vector<std::string> names;
  for (const config::lane_settings& lane : loaded.lanes) {
    if (!lane.job) continue;
    if (names.emplace_back(lane.policy.name.value) != given.job) continue;
    job_to_run job{*lane.job, config::job_host_for(loaded)};
    const int usual = lane.job->concurrency > 0 ? lane.job->concurrency : worker::job_settings{}.concurrency;
    job.settings.concurrency =
        cli::within("--concurrency", given.concurrency.value_or(usual), 1, worker::max_concurrency);
    check_job_secrets(lane, loaded);
    return job;
  }
  throw cli::failure{printable(fmt::format("{} has no [jobs.{}]{}", given.config, given.job,
                                           names.empty() ? "" : "; " + config::suggest(given.job, names)))};
}

/// A paused lane looks just like a drained one. A token that may only work cannot tell them apart.
void warn_if_paused(const client::endpoint& server, const std::string& lane) {
  try {
    if (client::blocking{server, std::chrono::seconds{2}}
            .get(client::lane_path(lane))
            ->boolean_at("/paused") == true)
      spdlog::warn("lane {0} is paused, so it hands out nothing; `headway resume {0}` ends that", lane);
  } catch (const client::error& unknown) {
    spdlog::debug("cannot tell whether the lane is paused: {}", unknown.what());
  }
}

/// What the commands printed may be the whole point of a drain.
void wait_for_readers() {
  constexpr duration gone = std::chrono::seconds{10};
  for (cli::outlet* stream : {&cli::outlet::output(), &cli::outlet::errors()})
    while (stream->flush(gone)) {
    }
}

int run_worker(work_options given) {
  std::optional<job_to_run> job = given.job.empty() ? std::nullopt : std::optional{find_job(given)};
  worker::command_settings settings = job ? worker::command_settings{} : command_to_run(given);
  if (given.worker.lane.empty()) given.worker.lane = job ? given.job : "webhooks";
  const client::endpoint server = client::find_endpoint(given.server);
  boost::asio::io_context context{1};
  const http::handler api = client::connect(context.get_executor(), server);
  if (job) job->host.secrets.values.push_back(server.token);
  worker::worker worker{
      api, given.worker,
      job ? worker::make_job_runner(context.get_executor(), std::move(job->settings), job->host)
          : worker::make_command_runner(context, std::move(settings),
                                        {.api = api, .secrets = {.values = {server.token}}})};

  bool stopped = false;
  std::optional<cli::stop_signals> signals;
  signals.emplace(
      context,
      [&] {
        spdlog::info("stopping; what cannot be finished is released");
        stopped = true;
        worker.stop();
      },
      [&] { worker.insist(); });
  spdlog::info("working on lane {} at {}", given.worker.lane, server.url);
  std::exception_ptr refused;
  co_spawn(context, worker.run(), [&](std::exception_ptr thrown) {
    refused = std::move(thrown);
    context.stop();
  });
  context.run();
  if (!stopped) {
    signals.reset();
    wait_for_readers();
  }
  if (refused) std::rethrow_exception(refused);
  if (given.worker.drain) warn_if_paused(server, given.worker.lane);
  return 0;
}

}  // namespace

cli::command work_command() {
  const auto given = std::make_shared<work_options>();
  return {
      .name = "work",
      .group = "Send and work",
      .summary =
          "Run a command for each item that is still worth running\n\n"
          "The command gets the JSON payload on standard input, and HEADWAY_ID, HEADWAY_KEY, HEADWAY_HEAD,\n"
          "HEADWAY_REPOSITORY, HEADWAY_NUMBER and more in its environment. No shell is involved.\n"
          "Exit status 0 completes the item, 65 fails it for good, and any other has it tried again.",
      .examples =
          "headway work -- ./plan.sh\n"
          "headway work --concurrency 4 --timeout 20m --cancel-stale -- ./review.sh\n"
          "headway work --drain -- sh -c 'echo \"$HEADWAY_KEY is at $HEADWAY_HEAD\"'\n"
          "headway work --lane publications --batch 50 -- ./post-comments.py\n"
          "headway work --config headway.toml --job plan",
      .options = client::with_api_options(
          given->server,
          {{"command", "-- COMMAND [ARG...]", "What to run", &given->argv},
           {"--job", "NAME", "Run this job of --config, in place of a command", &given->job},
           {"--config", "FILE", "The settings that have the job and its sources", &given->config},
           {"--lane", "NAME", "The lane to work on (default: webhooks)", &given->worker.lane},
           {"--concurrency", "N", "How many commands may run at once (default: 1)", &given->concurrency},
           {"--timeout", "DURATION", "Stop a command after this long, and try its item again",
            &given->timeout},
           {"--grace", "DURATION", "How long a command has from SIGTERM to SIGKILL (default: 5s)",
            &given->grace},
           {"--cancel-stale", "", "Stop a command as soon as something newer covers its item",
            &given->worker.cancel_stale},
           {"--strangers", "", "Also run for a stranger's fork or comment, which is otherwise skipped",
            &given->strangers},
           {"--batch", "N",
            "Give a command up to N items as a JSON array; it may report on each in the file HEADWAY_RESULTS",
            &given->batch},
           {"--publish-to", "LANE",
            "Where a result goes that the command writes to HEADWAY_PUBLISH_FILE (default: publications)",
            &given->publish_to},
           {"--drain", "", "Exit when nothing is running or ready", &given->worker.drain},
           {"--name", "NAME", "What the server calls this worker (default: HOST:PID)", &given->worker.name}}),
      .run = [given] { return run_worker(*given); }};
}

}  // namespace headway::commands
