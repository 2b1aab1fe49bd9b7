#include "tools/headway/worker/command/command_runner.hpp"

#include <array>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <sysexits.h>

#include "store/base/log.hpp"
#include "tools/headway/worker/command/execution.hpp"
#include "tools/headway/worker/command/publish_proxy.hpp"
#include "tools/headway/worker/command/results_file.hpp"
#include "tools/headway/worker/process/scratch_file.hpp"

namespace headway::worker {
namespace {

/// The last is no secret, but would let a command speak to systemd for us.
constexpr std::array well_known_secrets{"HEADWAY_TOKEN", "GITHUB_WEBHOOK_SECRET", "NOTIFY_SOCKET"};

/// Each becomes `HEADWAY_` and its name in capitals.
constexpr std::array item_fields{"id",
                                 "key",
                                 "event",
                                 "action",
                                 "repository",
                                 "number",
                                 "head",
                                 "lease_revision",
                                 "claim_generation",
                                 "source",
                                 "delivery_id",
                                 "ref",
                                 "base",
                                 "sender",
                                 "clone_url",
                                 "overtaken",
                                 "last_completed_head",
                                 "subject",
                                 "lane_subject",
                                 "from_item"};

/// Empty where the item has no such field, so that a script under `set -u` need not care.
std::string field_text(const http::json_view& item, const std::string& name) {
  return boost::replace_all_copy(item.text_at('/' + name), std::string(1, '\0'), "\uFFFD");
}

void describe_item(const http::json_view& item, environment& variables) {
  for (const std::string name : item_fields)
    variables["HEADWAY_" + boost::to_upper_copy(name)] = field_text(item, name);
  variables["HEADWAY_ATTEMPT"] = field_text(item, "attempts");
}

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
        proxy_{context, std::move(host.api), settings_.concurrency} {
    for (const char* name : well_known_secrets) inherited_.erase(name);
    for (const std::string& name : host.secret_variables) inherited_.erase(name);
    inherited_["HEADWAY_PUBLISH_URL"] = proxy_.url();
  }

  demand wants() override { return {settings_.concurrency, settings_.batch.value_or(1)}; }
  duration grace() const override { return settings_.grace; }

  task<reports> run(const job& work) override {
    const publish_proxy::pass may_publish{proxy_, work};
    const std::string variable = settings_.batch ? "HEADWAY_RESULTS" : "HEADWAY_PUBLISH_FILE";
    const scratch_file written{variable};
    invocation call = invocation_for(work);
    call.variables["HEADWAY_PUBLISH_TOKEN"] = may_publish.token();
    call.variables[variable] = written.path();

    const execution ran = co_await execute(settings_, work, std::move(call));
    std::optional<report> for_the_rest = judge(ran);
    if (!settings_.batch) {
      const bool succeeded = for_the_rest && for_the_rest->result == outcome::completed;
      co_return reports(1, succeeded ? with_result_in(written.path(), settings_.publish_to) : for_the_rest);
    }

    batch_results found = read_batch_results(written.path(), work);
    // A line that cannot be read may have been a failure, so the exit status alone completes nothing.
    if (!found.fault.empty() && ran.cause == interruption::none)
      for_the_rest = report{outcome::retry, found.fault};
    for (std::optional<report>& each : found.said)
      if (!each) each = for_the_rest;
    co_return std::move(found.said);
  }

private:
  invocation invocation_for(const job& work) const {
    const http::json_view& first = work.items.front();
    invocation call{.variables = inherited_};
    call.variables["HEADWAY_LANE"] = work.lane;
    if (log_errors_) call.log_label = fmt::format("{}: item {} says", work.lane, field_text(first, "id"));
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
    const auto with_tail = [&](outcome result, const std::string& cause) {
      return report{result, ran.error_tail.empty() ? cause : cause + '\n' + ran.error_tail};
    };
    if (ran.cause == interruption::timeout)
      return with_tail(outcome::retry, "timed out after " + format_duration(*settings_.timeout));
    if (ran.end.status == 0) return report{outcome::completed};
    if (ran.cause == interruption::job) return std::nullopt;
    if (ran.end.signal != 0)
      return with_tail(outcome::retry, fmt::format("ended by signal {}", ran.end.signal));
    return with_tail(ran.end.status == EX_DATAERR ? outcome::failed : outcome::retry,
                     fmt::format("exit status {}", ran.end.status));
  }

  command_settings settings_;
  bool log_errors_;
  publish_proxy proxy_;
  environment inherited_ = current_environment();
};

}  // namespace

std::unique_ptr<runner> make_command_runner(boost::asio::io_context& context, command_settings settings,
                                            command_host host) {
  std::ignore = find_program(settings.argv.front());
  return std::make_unique<command_runner>(context, std::move(settings), std::move(host));
}

}  // namespace headway::worker
