#include "tools/headway/worker/execution.hpp"

#include <csignal>

#include "store/base/any_stop.hpp"
#include "tools/headway/worker/error_stream.hpp"

namespace headway::worker {
namespace {

/// Lets a helper such as `tee` end by itself, just after the command.
constexpr duration straggler_wait{200};
/// Nothing tells of the end of a whole group, so it has to be looked at.
constexpr duration group_check{25};

process start_command(const command_settings& settings, invocation call, descriptor errors) {
  const memory_file input{call.input, payload_label};
  return process{{.argv = settings.argv,
                  .variables = std::move(call.variables),
                  .input = input.get(),
                  .errors = errors.get()}};
}

task<> until_group_ends(process& child, instant latest) {
  const std::stop_token nothing_else;
  while (child.group_remains() && from_now() < latest)
    co_await pause_until(from_now(group_check), nothing_else);
}

}  // namespace

task<execution> execute(const command_settings& settings, const job& work, invocation call) {
  const auto executor = co_await boost::asio::this_coro::executor;
  const auto errors = std::make_shared<error_stream>(executor, call.log_label);
  process child = start_command(settings, std::move(call), errors->open());

  const std::stop_source ended;
  boost::asio::posix::stream_descriptor watch{executor, child.watch().release()};
  watch.async_wait(boost::asio::posix::descriptor_base::wait_read,
                   [ended](boost::system::error_code) { ended.request_stop(); });
  const any_stop interrupted{work.cancelled, work.stopping};
  const instant timeout = settings.timeout ? from_now(*settings.timeout) : never;
  co_await pause_until(timeout, ended.get_token(), interrupted.token());

  execution result;
  instant grace_ends;
  if (const auto end = child.wait()) {
    result.end = *end;
    co_await until_group_ends(child, from_now(straggler_wait));
    child.signal_group(SIGTERM);
    grace_ends = from_now(settings.grace);
  } else {
    result.cause = interrupted.stopped() ? interruption::job : interruption::timeout;
    child.signal_group(SIGTERM);
    grace_ends = from_now(settings.grace);
    co_await pause_until(grace_ends, ended.get_token());
    if (!ended.stop_requested()) child.signal_group(SIGKILL);
    co_await pause_until(never, ended.get_token());
    result.end = child.wait().value();
  }
  co_await until_group_ends(child, grace_ends);
  child.signal_group(SIGKILL);
  result.error_tail = errors->close();
  co_return result;
}

}  // namespace headway::worker
