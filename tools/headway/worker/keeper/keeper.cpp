#include "tools/headway/worker/keeper/keeper.hpp"

#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <fcntl.h>
#include <poll.h>

#include "tools/headway/worker/keeper/family.hpp"

namespace headway::worker {
namespace {

http::task<> until_readable(const channel& from) {
  namespace asio = boost::asio;
  const auto executor = co_await asio::this_coro::executor;
  descriptor copy = opened(fcntl(from.get(), F_DUPFD_CLOEXEC, 0), "cannot watch a command");
  asio::posix::stream_descriptor watch{executor, copy.release()};
  co_await watch.async_wait(asio::posix::descriptor_base::wait_read, asio::use_awaitable);
}

/// Without their keeper, a run's processes can only be told by their session and their parents.
http::task<> kill_session(pid_t session) {
  constexpr duration look_again{10};
  const std::stop_token nothing_else;
  const auto is_member = [session](const relative& each) { return each.session == session; };
  while (kill_all(family_of(is_member))) co_await pause_until(from_now(look_again), nothing_else);
}

}  // namespace

// That name still leads to this very program after an upgrade has replaced its file.
keeper::keeper(const environment& variables, std::pair<descriptor, descriptor> ends)
    : channel_{std::move(ends.first)},
      process_{{.argv = {"/proc/self/exe", std::string{keeper_argument}},
                .variables = variables,
                .input = ends.second.get(),
                .output = STDERR_FILENO,
                .ends_with_thread = false}} {}

void keeper::start(kept_command command) {
  std::string words = command.file_variable + '\0';
  // A text ends at its first NUL, as it would for the command, so none can pass for two.
  const auto add = [&words](std::string_view text) { words.append(text.substr(0, text.find('\0'))) += '\0'; };
  for (const std::string& each : command.argv) add(each);
  for (const auto& [name, value] : command.variables) {
    add(name);
    add(value);
  }
  command.order.arguments = command.argv.size();
  free_ = false;
  if (!channel_.send(command.order, words, std::move(command.files)))
    throw_errno("cannot reach a command's keeper");
}

http::task<kept_end> keeper::until_end() {
  kept_end heard;
  pid_t session = 0;
  std::string loss = "the command's keeper process was killed";
  try {
    for (;;) {
      co_await until_readable(channel_);
      std::optional<enclosure> with = channel_.receive(heard.news);
      if (!with) break;
      session = heard.news.session;
      if (heard.news.what == keeper_news::kind::started) continue;
      free_ = !heard.news.has_daemons;
      heard.text = std::move(with->text);
      co_return heard;
    }
  } catch (const std::exception& cause) {
    loss = cause.what();
  }
  if (session != 0) co_await kill_session(session);
  throw std::runtime_error{loss};
}

}  // namespace headway::worker
