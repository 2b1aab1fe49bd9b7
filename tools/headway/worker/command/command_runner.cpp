#include "tools/headway/worker/command/command_runner.hpp"

#include <fmt/format.h>
#include <sysexits.h>

#include "tools/headway/worker/command/execution.hpp"
#include "tools/headway/worker/command/publish_proxy.hpp"
#include "tools/headway/worker/command/results_file.hpp"
#include "tools/headway/worker/command/variables.hpp"

namespace headway::worker {
namespace {

std::string list_of(const std::vector<http::json_view>& items) {
  std::string list = "[";
  for (const http::json_view& item : items) list.append(list.size() == 1 ? "\n" : ",\n").append(item.text());
  return list + "\n]\n";
}

class command_runner final : public runner {
public:
  command_runner(boost::asio::io_context& context, command_settings settings, command_host host)
      : settings_{std::move(settings)},
        log_errors_{host.log_errors},
        mask_{mask_for(host.secrets)},
        proxy_{context, std::move(host.api), settings_.concurrency, mask_},
        starter_{inherited_variables(host.secrets)} {}

  demand wants() override { return {settings_.concurrency, settings_.batch.value_or(1)}; }
  duration grace() const override { return settings_.grace; }
  stranger_handling strangers() const override { return settings_.strangers; }

  task<reports> run(const assignment& work) override {
    const publish_proxy::pass may_publish{proxy_, work};
    secret_mask mask = mask_;
    mask.add(may_publish.token());
    invocation call = invocation_for(work, may_publish.token());
    const execution ran = co_await starter_.run(work, mask, std::move(call));
    co_return settings_.batch ? reports_on_batch(work, ran, mask) : reports(1, report_on_item(ran, mask));
  }

private:
  invocation invocation_for(const assignment& work, const std::string& publish_token) const {
    const http::json_view& first = work.items.front();
    invocation call{.argv = settings_.argv,
                    .variables = starter_.inherited(),
                    .file_variable = settings_.batch ? "HEADWAY_RESULTS" : "HEADWAY_PUBLISH_FILE",
                    .max_written = settings_.batch ? max_results_size : max_result_size,
                    .timeout = settings_.timeout,
                    .grace = settings_.grace};
    call.variables["HEADWAY_LANE"] = work.lane;
    call.variables["HEADWAY_PUBLISH_URL"] = proxy_.url();
    call.variables["HEADWAY_PUBLISH_TOKEN"] = publish_token;
    if (log_errors_) call.log_label = fmt::format("{}: item {} says", work.lane, first.text_at("/id"));
    if (settings_.batch) {
      call.input = list_of(work.items);
    } else {
      const auto payload = first.at("/payload");
      call.input = payload ? payload->text() : "null";
      describe_item(first, call.variables);
    }
    return call;
  }

  std::optional<report> judge(const execution& ran) const {
    const auto because = [&](outcome result, std::string cause) {
      return report{.result = result, .error = std::move(cause), .quoted = ran.error_tail};
    };
    if (ran.cause == interruption::timeout)
      return because(outcome::retry, "timed out after " + format_duration(*settings_.timeout));
    if (ran.end.status == 0) return report{outcome::completed};
    if (ran.cause == interruption::worker) return std::nullopt;
    if (ran.end.signal != 0)
      return because(outcome::retry, fmt::format("ended by signal {}", ran.end.signal));
    return because(ran.end.status == EX_DATAERR ? outcome::failed : outcome::retry,
                   fmt::format("exit status {}", ran.end.status));
  }

  std::optional<report> report_on_item(const execution& ran, const secret_mask& mask) const {
    std::optional<report> said = judge(ran);
    if (said && said->result != outcome::retry) add_result(*said, ran.written, mask, settings_.publish_to);
    return said;
  }

  reports reports_on_batch(const assignment& work, const execution& ran, const secret_mask& mask) const {
    batch_results found = read_batch_results(ran.written, mask, work);
    // A line that cannot be read may have been a failure, so the exit status alone completes nothing.
    const bool in_doubt = !found.fault.empty() && ran.cause == interruption::none;
    const std::optional<report> for_the_rest = in_doubt ? report{outcome::retry, found.fault} : judge(ran);
    for (std::optional<report>& each : found.said)
      if (!each) each = for_the_rest;
    return std::move(found.said);
  }

  command_settings settings_;
  bool log_errors_;
  secret_mask mask_;
  publish_proxy proxy_;
  command_starter starter_;
};

}  // namespace

std::unique_ptr<runner> make_command_runner(boost::asio::io_context& context, command_settings settings,
                                            command_host host) {
  std::ignore = find_program(settings.argv.front());
  return std::make_unique<command_runner>(context, std::move(settings), std::move(host));
}

}  // namespace headway::worker
