#include "tools/headway/worker/job/job_runner.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/steady_timer.hpp>

#include "store/base/any_stop.hpp"
#include "tools/headway/worker/command/variables.hpp"
#include "tools/headway/worker/job/fetcher.hpp"
#include "tools/headway/worker/job/on_thread.hpp"
#include "tools/headway/worker/job/sandbox.hpp"
#include "tools/headway/worker/job/verdict.hpp"

namespace headway::worker {
namespace {

/// Nothing if the job is to run without.
std::optional<sandbox> checked_sandbox(const job_settings& settings, const job_host& host) {
  if (settings.needs_git()) std::ignore = find_program("git");
  if (!settings.sandbox) return std::nullopt;
  sandbox::paths hidden = host.own_files;
  hidden.push_back(host.data);
  sandbox made{settings.readable, settings.writable, std::move(hidden)};
  if (const auto fault = made.fault()) throw std::runtime_error{*fault};
  return made;
}

/// What a run gets of our own.
environment passed_on(const environment& ours) {
  environment kept = network_variables(ours);
  for (const auto& [name, value] : ours)
    if (name == "LANG" || name == "LANGUAGE" || name.starts_with("LC_")) kept[name] = value;
  return kept;
}

/// The store may be on the same disk. Calls a halt once less than 1 GiB is free, and less than half of what
/// was at first. It ends when the run's folder is gone.
task<> watch_disk(std::filesystem::path folder, std::stop_source nearly_full) {
  constexpr std::uintmax_t ample = std::uintmax_t{1} << 30U;
  constexpr duration look_again{100};
  const std::stop_token nothing_else;
  const std::uintmax_t least = std::min(ample, space(folder).available / 2);
  for (std::error_code gone; space(folder, gone).available >= least;) {
    if (gone) co_return;
    co_await pause_until(from_now(look_again), nothing_else);
  }
  nearly_full.request_stop();
}

class job_runner final : public runner {
public:
  job_runner(const boost::asio::any_io_executor& executor, job_settings settings, const job_host& host)
      : settings_{std::move(settings)},
        sandbox_{checked_sandbox(settings_, host)},
        mask_{mask_for(host.secrets)},
        folders_{job_folders::in(host.data / "jobs")},
        starter_{passed_on(inherited_variables(host.secrets))} {
    for (const http::source& each : host.sources)
      if (each.api) fetchers_.try_emplace(each.name, executor, each);
  }

  demand wants() override { return {settings_.concurrency}; }
  duration grace() const override { return settings_.grace; }
  stranger_handling strangers() const override { return stranger_handling::skip; }

  bool stops_when_stale(const http::json_view& item, bool closed) const override {
    const bool of_branch = item.text_at("/event") == "push";
    return (closed && !of_branch) || settings_.cancel_stale.value_or(!of_branch);
  }

  task<reports> run(const assignment& work) override {
    const auto from = fetchers_.find(work.items.front().text_at("/source"));
    if (from == fetchers_.end())
      co_return reports(1,
                        report{outcome::failed, "a job runs only the webhooks of a source that has an api"});
    job_event event = read_job_event(from->second.source(), work.items.front());
    if (!event.on || (event.on == http::occasion::close && !settings_.runs_at_close))
      co_return reports(1, report{outcome::skipped, "it only ends the work before it"});

    secret_mask mask = mask_;
    std::optional<report> said;
    try {
      said = co_await check_out_and_run(work, from->second, event, mask);
    } catch (const git_failure& failure) {
      const std::string cause = mask.text(failure.what());
      if (failure.cause == git_failure::machine) throw own_fault{cause};
      if (!work.cut_short())
        said = judge{work.lane, settings_, event}.on_failed_checkout(failure.cause, cause);
    }
    co_return reports(1, said);
  }

private:
  task<std::optional<report>> check_out_and_run(const assignment& work, const fetcher& from, job_event& event,
                                                secret_mask& mask) {
    const any_stop given_up{work.cancelled, work.stopping};
    const auto executor = co_await boost::asio::this_coro::executor;
    boost::asio::steady_timer limit{executor, std::max(settings_.timeout, least_fetch_time)};
    limit.async_wait([source = given_up.source()](boost::system::error_code) { source.request_stop(); });
    const git tool{starter_.inherited(), given_up.token()};

    std::optional<run_folder> folder;
    invocation call;
    const std::function<void()> make_folder = [&] {
      folder.emplace(folders_, work.items.front().at("/payload")->text());
    };
    const std::function<void()> make_call = [&] { call = invocation_in(*folder, work, event); };
    try {
      co_await on_own_thread(make_folder);
      bool touched = true;
      if (settings_.needs_git()) touched = co_await from.fill(*folder, tool, settings_, event, mask);
      if (!touched) co_return judge{work.lane, settings_, event}.on_untouched_paths();
      co_await on_own_thread(make_call);
    } catch (const std::system_error& cause) {
      throw own_fault{cause.what()};
    }
    if (work.cut_short()) co_return std::nullopt;
    co_return co_await run_command(work, event, mask, std::move(call), folder->places());
  }

  task<std::optional<report>> run_command(assignment work, const job_event& event, const secret_mask& mask,
                                          invocation call, const run_places& places) {
    const std::stop_source nearly_full;
    const auto executor = co_await boost::asio::this_coro::executor;
    // Another run may be to blame, and a `once` item could not start again.
    if (!event.once) co_spawn(executor, watch_disk(places.root, nearly_full), boost::asio::detached);
    const any_stop cancelled{work.cancelled, nearly_full.get_token()};
    work.cancelled = cancelled.token();

    transcript printed;
    call.take_output = [&printed](std::string_view text) { printed.output.add(text); };
    if (settings_.comment == comment_form::markdown)
      call.take_errors = [&printed](std::string_view text) { printed.errors.add(text); };
    const execution ran = co_await starter_.run(work, mask, std::move(call));
    co_await make_sure_it_started(ran);
    std::optional<report> said = judge{work.lane, settings_, event}.on_run(ran, printed);
    if (!said && nearly_full.stop_requested())
      said = report{outcome::retry, "it was stopped, since the disk was nearly full"};
    co_return said;
  }

  /// Bubblewrap's own failure looks like one of the command, and a command can imitate it.
  task<> make_sure_it_started(const execution& ran) const {
    if (!sandbox_ || ran.end.status != 1 || !ran.error_tail.starts_with("bwrap: ")) co_return;
    const std::function<void()> try_it = [this] {
      if (const auto fault = sandbox_->fault()) throw own_fault{*fault};
    };
    co_await on_own_thread(try_it);
  }

  invocation invocation_in(const run_folder& folder, const assignment& work, const job_event& event) const {
    invocation call{.variables = variables_for(folder, work, event),
                    .timeout = settings_.timeout,
                    .grace = settings_.grace,
                    .keeps_daemons = false,
                    .held = folder.lock()};
    folder.find_objects_at(sandbox_ ? sandbox::objects_inside() : folder.objects());
    if (sandbox_)
      call.argv = sandbox_->arguments(folder.places(), folder.objects());
    else
      call.argv = {"/bin/sh", "-c", R"(cd "$0" && exec "$@")", folder.places().work()};
    call.argv.insert(call.argv.end(), settings_.argv.begin(), settings_.argv.end());
    return call;
  }

  environment variables_for(const run_folder& folder, const assignment& work, const job_event& event) const {
    const run_places seen = sandbox_ ? sandbox::inside() : folder.places();
    environment all = starter_.inherited();
    all["HOME"] = seen.home();
    if (!sandbox_) all["TMPDIR"] = seen.tmp();
    for (const auto& [name, value] : settings_.variables) all[name] = value;
    describe_item(work.items.front(), all);
    all["HEADWAY_LANE"] = work.lane;
    all["HEADWAY_ON"] = name_of(*event.on);
    all["HEADWAY_ARGUMENTS"] = event.arguments;
    all["HEADWAY_PAYLOAD"] = seen.payload();
    all["HEADWAY_BASE"] = event.base;
    all["HEADWAY_BASE_COMMIT"] = folder.base_commit();
    all["HEADWAY_CHANGED"] = settings_.needs_git() ? seen.changed() : "";
    return all;
  }

  /// A short `timeout` is for the command, and must not keep a large repository from ever being fetched.
  static constexpr duration least_fetch_time = std::chrono::hours{1};

  job_settings settings_;
  std::optional<sandbox> sandbox_;
  secret_mask mask_;
  std::shared_ptr<job_folders> folders_;
  command_starter starter_;
  std::map<std::string, fetcher> fetchers_;  ///< By source.
};

}  // namespace

void check_machine_for(const job_settings& settings, const job_host& host) {
  std::ignore = checked_sandbox(settings, host);
}

std::unique_ptr<runner> make_job_runner(const boost::asio::any_io_executor& executor, job_settings settings,
                                        const job_host& host) {
  return std::make_unique<job_runner>(executor, std::move(settings), host);
}

}  // namespace headway::worker
