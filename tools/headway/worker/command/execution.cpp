#include "tools/headway/worker/command/execution.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/steady_timer.hpp>
#include <sys/prctl.h>

#include "store/base/any_stop.hpp"

namespace headway::worker {
namespace {

class command_streams {
public:
  command_streams(const boost::asio::any_io_executor& executor, const secret_mask& mask, run_output& kept,
                  const invocation& call)
      : executor_{executor},
        merged_{call.take_output && !call.take_errors},
        held_{call.held},
        output_{executor, mask, kept, cli::outlet::output(), call.take_output},
        errors_{executor, mask, kept, cli::outlet::errors(), call.take_errors, call.log_label} {}

  void hand_to(keeper& kept_by, kept_command command, std::string_view input) {
    const memory_file in{input, payload_label};
    const descriptor out = output_.take_write_end();
    const descriptor err = errors_.take_write_end();
    command.files = {in.get(), out.get(), merged_ ? out.get() : err.get(), output_.read_end(),
                     errors_.read_end()};
    if (held_ >= 0) command.files.push_back(held_);
    kept_by.start(std::move(command));
  }

  void pump(const std::stop_token& hurry) {
    for (const auto& [stream, done] : {std::pair{&output_, pumped_[0]}, {&errors_, pumped_[1]}})
      co_spawn(executor_, stream->pump(hurry), [done](const std::exception_ptr&) { done.request_stop(); });
  }

  task<> finish() {
    output_.finish();
    errors_.finish();
    for (const std::stop_source& done : pumped_) co_await pause_until(never, done.get_token());
  }

  std::string error_tail() const { return merged_ ? output_.tail() : errors_.tail(); }

private:
  boost::asio::any_io_executor executor_;
  bool merged_;
  int held_;
  command_stream output_;
  command_stream errors_;
  std::array<std::stop_source, 2> pumped_;
};

/// Tells the keeper of each renewal, and of a stop, until the run has ended.
task<kept_end> see_to_its_end(keeper& kept_by, const assignment& work, command_streams& streams,
                              instant timeout) {
  const any_stop interrupted{work.cancelled, work.stopping};
  const auto tell = [&] { kept_by.stop_at(interrupted.stopped() ? at_once : work.term->end); };
  const std::stop_callback on_interruption{interrupted.token(), tell};
  work.term->on_renewal = tell;

  const any_stop hurry{interrupted.token()};
  boost::asio::steady_timer timer{co_await boost::asio::this_coro::executor, timeout};
  timer.async_wait([source = hurry.source()](boost::system::error_code) { source.request_stop(); });
  streams.pump(hurry.token());

  kept_end ended;
  std::exception_ptr failure;
  try {
    ended = co_await kept_by.until_end();
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  work.term->on_renewal = nullptr;
  co_await streams.finish();
  if (failure) std::rethrow_exception(failure);
  co_return ended;
}

}  // namespace

command_starter::command_starter(environment inherited) : inherited_{std::move(inherited)} {
  prctl(PR_SET_DUMPABLE, 0);  // Or a command could read our memory, since it has our user.
}

std::unique_ptr<keeper> command_starter::free_keeper() {
  while (!idle_.empty()) {
    std::unique_ptr<keeper> last = std::move(idle_.back());
    idle_.pop_back();
    if (last->is_free()) return last;
  }
  return std::make_unique<keeper>(inherited_);
}

task<execution> command_starter::run(const assignment& work, const secret_mask& mask, invocation call) {
  const auto executor = co_await boost::asio::this_coro::executor;
  const instant timeout = call.timeout ? from_now(*call.timeout) : never;
  std::unique_ptr<keeper> kept_by;
  std::optional<command_streams> streams;
  try {
    kept_by = free_keeper();
    streams.emplace(executor, mask, *work.printed, call);
    streams->hand_to(*kept_by,
                     {.argv = std::move(call.argv),
                      .variables = std::move(call.variables),
                      .file_variable = std::move(call.file_variable),
                      .order = {.stop_at = work.term->end,
                                .timeout_at = timeout,
                                .grace = call.grace,
                                .max_written = call.max_written,
                                .keeps_daemons = call.keeps_daemons}},
                     call.input);
  } catch (const std::runtime_error& cause) {
    throw own_fault{cause.what()};
  }

  *work.begun = true;
  kept_end ended = co_await see_to_its_end(*kept_by, work, *streams, timeout);
  if (kept_by->is_free()) idle_.push_back(std::move(kept_by));
  if (ended.news.what == keeper_news::kind::not_started) {
    // An item's facts can be too long for the environment, and must not hold up the others for ever.
    if (ended.news.error == E2BIG) throw std::runtime_error{ended.text};
    throw own_fault{ended.text};
  }
  execution ran{
      ended.news.end, ended.news.cause, streams->error_tail(), {ended.news.written, std::move(ended.text)}};
  co_return ran;
}

}  // namespace headway::worker
