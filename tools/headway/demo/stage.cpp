#include "tools/headway/demo/stage.hpp"

#include <fstream>

#include <fcntl.h>
#include <fmt/core.h>
#include <re2/re2.h>

#include "store/base/system.hpp"
#include "store/base/text.hpp"

namespace headway::demo {
namespace {

using namespace std::chrono_literals;

constexpr duration look_again = 10ms;
constexpr duration step_limit = 60s;
constexpr duration stop_limit = 5s;

void write_text(const std::filesystem::path& path, std::string_view text,
                std::ios::openmode mode = std::ios::trunc) {
  if (!(std::ofstream{path, mode} << text << std::flush)) throw cli::failure{"cannot write " + path.string()};
}

}  // namespace

stage::stage(std::string_view lanes)
    : token_{random_hex(16)},
      github_{.secrets = {random_hex(16)}},
      nowhere_{worker::opened(open("/dev/null", O_RDWR | O_CLOEXEC), "cannot open /dev/null")} {
  write_text(folder() / "headway.toml", fmt::format(R"(data = "data"
listen = "127.0.0.1:0"
api_listen = "127.0.0.1:0"
api_token = "{}"
max_store = "1GiB"

[sources.github]
provider = "github"
secret = "{}"
{})",
                                                    token_, github_.secrets.front(), lanes));
  worker::launch how = launch_of({"serve", "--config", "headway.toml"});
  how.errors = server_log_.get();
  server_.emplace(how);
  hooks_.emplace(client::endpoint{.url = await_address("webhooks on ")});
  api_url_ = await_address("API on ");
  api_.emplace(client::endpoint{.url = api_url_, .token = token_});
}

stage::~stage() {
  try {
    for (const worker::process& worker : workers_) worker.signal_group(SIGTERM);
    for (const worker::process& worker : workers_) worker.wait(stop_limit);
  } catch (const std::system_error& failed) {
    std::fputs(failed.what(), stderr);
  }
}

std::string stage::await_address(std::string_view label) {
  const RE2 announcement{fmt::format(R"({}(http://127\.0\.0\.1:\d+)\D)", label)};
  std::string address;
  await([&] { return RE2::PartialMatch(server_log_.contents(), announcement, &address); });
  return address;
}

worker::launch stage::launch_of(std::vector<std::string> arguments) const {
  const std::string self = std::filesystem::read_symlink("/proc/self/exe");
  arguments.insert(arguments.begin(), self);
  // Nothing of the user's own set-up may leak in, and no real run id.
  worker::environment variables{{"PATH", environment_variable("PATH").value_or("/usr/bin:/bin")},
                                {"HEADWAY", self},
                                {"HEADWAY_API", api_url_},
                                {"HEADWAY_TOKEN", token_}};
  for (const char* name : {"LD_LIBRARY_PATH", "TMPDIR"})
    if (const auto value = environment_variable(name)) variables[name] = *value;
  return {std::move(arguments), std::move(variables), folder(),
          nowhere_.get(),       nowhere_.get(),       nowhere_.get()};
}

client::document stage::deliver(http::webhook hook) {
  return client::document{hooks_->send(http::signed_request(github_, std::move(hook), wall_time()).value())};
}

void stage::write_script(const std::string& name, std::string_view body) const {
  write_text(folder() / name, body);
}

void stage::add_settings(std::string_view toml) const {
  write_text(folder() / "headway.toml", toml, std::ios::app);
}

std::string stage::run(std::vector<std::string> arguments, std::string_view input) {
  const worker::memory_file in{input};
  const worker::memory_file out;
  const worker::memory_file errors;
  worker::launch how = launch_of(std::move(arguments));
  how.input = in.get();
  how.output = out.get();
  how.errors = errors.get();
  const worker::process command{how};
  for (duration waited{}; waited < step_limit && !command.wait(look_again); waited += look_again) pause({});
  if (const auto end = command.wait(); end && end->status == 0) return out.contents();
  throw cli::failure{fmt::format("`headway {}` failed:\n{}", how.argv[1], errors.contents())};
}

void stage::start(std::vector<std::string> arguments) {
  workers_.emplace_back(launch_of(std::move(arguments)));
}

void stage::await(const std::function<bool()>& condition) {
  for (duration waited{}; !condition(); waited += look_again) {
    if (waited >= step_limit) throw cli::failure{"the demo is stuck:\n" + server_log_.contents()};
    pause(look_again);
  }
}

void stage::pause(duration span) {
  std::fflush(stdout);
  signal_context_.poll();
  signal_context_.run_for(span);
  if (interrupted_) throw interrupted{};
  if (server_->wait()) throw cli::failure{"the demo's server has ended:\n" + server_log_.contents()};
}

}  // namespace headway::demo
