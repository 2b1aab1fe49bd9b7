#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/ranges.h>

#include "http/forges/forge_guide.hpp"
#include "http/wire/client.hpp"
#include "store/base/system.hpp"
#include "store/base/text.hpp"
#include "tools/headway/cli/command.hpp"
#include "tools/headway/client/run_to_end.hpp"
#include "tools/headway/config/first_file.hpp"
#include "tools/headway/config/secrets.hpp"
#include "tools/headway/worker/job/sandbox.hpp"

namespace headway::commands {
namespace {

constexpr const char* first_file_name = "headway.toml";
constexpr std::chrono::seconds survey_timeout{15};

struct init_options {
  std::string address;
  std::vector<std::string> command;
  std::string ca_file;
  bool no_sandbox = false;
};

std::string exists_already() {
  return fmt::format("{} is here already; edit it, or run this in another folder", first_file_name);
}

void check_options(const init_options& given) {
  if (is_blank(given.command.front())) throw cli::usage_error{"the command is empty"};
  for (const std::string& word : given.command)
    if (valid_utf8(word) != word) throw cli::usage_error{"the command is not valid UTF-8"};
  if (const auto fault = given.ca_file.empty() ? std::nullopt : http::ca_file_fault(given.ca_file))
    throw cli::usage_error{"--ca-file " + *fault};
  if (exists(std::filesystem::symlink_status(first_file_name))) throw cli::failure{exists_already()};
}

std::string token_for(const http::found_repository& at) {
  const auto token = config::resolve_secret(std::string{"env:"} + config::forge_token_variable);
  if (token && !has_control_character(*token)) return *token;
  const http::forge_guide& guide = *at.forge->api->guide;
  throw cli::failure{fmt::format("{} has no token; make one at {}{}, with {}", config::forge_token_variable,
                                 at.pages, guide.token_page, guide.for_everything)};
}

void check_machine(const init_options& given, std::vector<std::string>& faults) {
  try {
    std::ignore = worker::find_program("git");
  } catch (const std::runtime_error&) {
    faults.emplace_back("git, which checks out a job's commit, is not on the PATH; install it");
  }
  if (const auto fault = given.no_sandbox ? std::nullopt : worker::sandbox_fault())
    faults.push_back(*fault + ", as --no-sandbox does");
}

/// Tools such as nvm and rustup install there, and a run sees no home folder.
void mention_program_at_home(const std::string& command) {
  const std::string name = command.substr(0, command.find(' '));
  const auto home = environment_variable("HOME");
  if (!home || name.contains('/')) return;
  try {
    if (const std::string found = worker::find_program(name); found.starts_with(*home + '/'))
      fmt::print("A run cannot see {}, so add the folders that it needs to `readable`.\n", printable(found));
  } catch (const std::runtime_error&) {
    return;  // It may be the shell's own.
  }
}

void write_first_file(const std::string& text) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file{std::fopen(first_file_name, "wx"), std::fclose};
  if (file && std::fputs(text.c_str(), file.get()) >= 0 && std::fflush(file.get()) == 0) return;
  const std::error_code cause{errno, std::generic_category()};
  if (cause == std::errc::file_exists) throw cli::failure{exists_already()};
  if (file) std::filesystem::remove(first_file_name);
  throw cli::failure{fmt::format("cannot write {}: {}", first_file_name, cause.message())};
}

void tell_what_follows(const init_options& given, const http::found_repository& at,
                       const http::survey& found) {
  const http::forge_guide& guide = *at.forge->api->guide;
  fmt::print("Found {} on {}, at {}.\n", at.name, guide.title, at.pages);
  fmt::print("The token may set statuses and write comments there, as {}.\n", printable(found.account));
  if (!found.tells_writers)
    fmt::print("Only {} may ask who can push, so list under `trusted` who may give commands.\n",
               guide.for_writers);
  fmt::print("Wrote {}, with the job check.\n", first_file_name);
  if (!given.no_sandbox) mention_program_at_home(given.command.front());
  fmt::print("\n{} will be run, and so will each new push to a pull request.\n",
             counted(found.open, "open pull request"));
  if (found.from_forks > 0)
    fmt::print("That includes {} from a fork, which waits for your /ok unless its owner may push.\n",
               found.from_forks);
  fmt::print("Next, with {} still set:\n\n  headway serve --config {}\n", config::forge_token_variable,
             first_file_name);
}

int initialise(const init_options& given) {
  const auto address = http::parse_repository_address(given.address);
  if (!address) throw cli::usage_error{address.error()};
  check_options(given);
  boost::asio::io_context context{1};
  const auto repository = client::run_to_end(context, http::find_forge(*address, given.ca_file));
  if (!repository) throw cli::failure{repository.error()};
  const std::string token = token_for(*repository);

  http::survey found = client::run_to_end(context, http::survey_of(*repository, {.url = repository->api_url,
                                                                                 .token = token,
                                                                                 .ca_file = given.ca_file,
                                                                                 .timeout = survey_timeout}));
  check_machine(given, found.faults);
  if (!found.faults.empty())
    throw cli::failure{
        boost::replace_all_copy(fmt::format("{}", fmt::join(found.faults, "\nheadway: ")), token, "***")};

  write_first_file(config::first_file(
      {.repository = *repository,
       .ca_file = given.ca_file.empty() ? "" : std::filesystem::absolute(given.ca_file).string(),
       .tells_writers = found.tells_writers,
       .command = given.command,
       .sandbox = !given.no_sandbox}));
  tell_what_follows(given, *repository, found);
  return 0;
}

}  // namespace

cli::command init_command() {
  const auto given = std::make_shared<init_options>();
  return {
      .name = "init",
      .group = "Start",
      .summary =
          "Write a configuration that checks a repository's pull requests\n\n"
          "It finds out which forge has the repository, tries the token in FORGE_TOKEN, and writes\n"
          "headway.toml. It changes nothing on the forge. A command of one word is a line for the shell.",
      .examples =
          "FORGE_TOKEN=... headway init https://git.example.com/dev/app -- make test\n"
          "FORGE_TOKEN=... headway init git@github.com:acme/app.git -- 'npm ci && npm test'",
      .options = {{"url", "URL", "The repository's address", &given->address, true},
                  {"command", "-- COMMAND [ARG...]", "What to run on each pull request", &given->command,
                   true},
                  {"--ca-file", "FILE", "PEM certificates to trust instead of the system's", &given->ca_file},
                  {"--no-sandbox", "", "Run pull requests' code without bubblewrap, with all of your rights",
                   &given->no_sandbox}},
      .run = [given] { return initialise(*given); }};
}

}  // namespace headway::commands
