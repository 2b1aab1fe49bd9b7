#include "tests/program/worker/fake_bot.hpp"

#include <mutex>
#include <optional>
#include <thread>

#include "http/base/pause.hpp"
#include "http/wire/server.hpp"
#include "tests/support/held_port.hpp"

namespace headway::test {

struct fake_bot::state {
  http::task<http::response> respond(http::request message) {
    http::response reply = answer(message);
    if (message.method == "POST") {
      const std::scoped_lock lock{mutex};
      posts.push_back(message);
    }
    if (reply.status == 0) co_await pause_until(never, message.abandoned, message.abandoned);
    co_return reply;
  }

  behaviour answer;
  held_port port;
  std::mutex mutex;
  std::vector<http::request> posts;
  std::optional<boost::asio::io_context> context;
  std::optional<http::server> server;
  std::jthread thread;
};

fake_bot::fake_bot(behaviour answer) : state_{std::make_unique<state>()} {
  state_->answer = std::move(answer);
  come_up();
}

fake_bot::~fake_bot() {
  go_down();
}

std::string fake_bot::url() const {
  return state_->port.url();
}

std::vector<http::request> fake_bot::posts() const {
  const std::scoped_lock lock{state_->mutex};
  return state_->posts;
}

void fake_bot::come_up() {
  state& self = *state_;
  self.server.emplace(
      self.context.emplace(), http::server_options{.listen = self.port.where()},
      http::admit_all([&self](http::request message) { return self.respond(std::move(message)); }));
  self.thread = std::jthread{[&self] { self.context->run(); }};
}

void fake_bot::go_down() {
  if (!state_->context) return;
  state_->context->stop();
  state_->thread = {};
  state_->server.reset();
  state_->context.reset();
}

}  // namespace headway::test
