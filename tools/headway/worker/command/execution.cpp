#include "tools/headway/worker/command/execution.hpp"

#include <csignal>

#include <boost/asio/co_spawn.hpp>
#include <unistd.h>

#include "store/base/any_stop.hpp"
#include "tools/headway/worker/command/command_stream.hpp"
#include "tools/headway/worker/process/guardian.hpp"

namespace headway::worker {
namespace {

/// Lets a helper such as `tee` end by itself, just after the command.
constexpr duration straggler_wait{200};
/// Nothing tells of the end of a whole group, so it has to be looked at.
constexpr duration group_check{25};

process start_command(const command_settings& settings, invocation call, descriptor output,
                      descriptor errors) {
  const memory_file input{call.input, payload_label};
  return process{{.argv = settings.argv,
                  .variables = std::move(call.variables),
                  .input = input.get(),
                  .output = output.get(),
                  .errors = errors.get(),
                  .ends_with_thread = false}};
}

task<> until_group_ends(process& child, instant latest) {
  const std::stop_token nothing_else;
  while (child.group_remains() && from_now() < latest)
    co_await pause_until(from_now(group_check), nothing_else);
}

task<execution> see_to_its_end(const command_settings& settings, const job& work, process& child) {
  const auto executor = co_await boost::asio::this_coro::executor;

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
  co_return result;
}

}  // namespace

task<execution> execute(const command_settings& settings, const job& work, invocation call) {
  const auto executor = co_await boost::asio::this_coro::executor;
  command_stream output{executor, *work.printed, STDOUT_FILENO};
  command_stream errors{executor, *work.printed, STDERR_FILENO, call.log_label};
  // If we die, the lease has at least half its period left, and the next attempt must find nothing running.
  const guardian watch{std::min(settings.grace, work.lease_period / 2)};
  process child = start_command(settings, std::move(call), output.take_write_end(), errors.take_write_end());
  watch.guard(child);

  const any_stop give_up{work.cancelled, work.stopping};
  const std::array<std::stop_source, 2> pumped;
  for (const auto& [stream, done] : {std::pair{&output, pumped[0]}, {&errors, pumped[1]}})
    co_spawn(executor, stream->pump(give_up.token()),
             [done](const std::exception_ptr&) { done.request_stop(); });
  execution result;
  std::exception_ptr failure;
  try {
    result = co_await see_to_its_end(settings, work, child);
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  output.finish();
  errors.finish();
  for (const std::stop_source& done : pumped) co_await pause_until(never, done.get_token());
  if (failure) std::rethrow_exception(failure);
  result.error_tail = errors.tail();
  co_return result;
}

}  // namespace headway::worker
