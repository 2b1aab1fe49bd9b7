#include "tests/support/program.hpp"

#include <fstream>
#include <sstream>
#include <thread>

#include <fmt/core.h>

#include "store/base/system.hpp"
#include "tests/support/paths.hpp"

namespace headway::test {
namespace {

worker::environment environment_with(const worker::environment& extra) {
  worker::environment variables = worker::current_environment();
  std::erase_if(variables, [](const auto& each) {
    return each.first.starts_with("HEADWAY_") || each.first.starts_with("GITHUB_");
  });
  variables["PATH"].insert(0, in_build("") + ':');
  for (const auto& [name, value] : extra) {
    variables[name] = value;
    if (value.empty()) variables.erase(name);
  }
  return variables;
}

}  // namespace

void until(const std::function<bool()>& condition, std::source_location where) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline)
      throw std::runtime_error{
          fmt::format("{}:{}: the condition never held", where.file_name(), where.line())};
    std::this_thread::sleep_for(duration{10});
  }
}

std::string read_file(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream{path, std::ios::binary}.rdbuf();
  return std::move(bytes).str();
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  if (!(std::ofstream{path, std::ios::binary} << bytes << std::flush))
    throw std::runtime_error{"cannot write " + path.string()};
}

program::program(std::vector<std::string> argv, const run_options& options)
    : in_{options.input},
      process_{{.argv = std::move(argv),
                .variables = environment_with(options.variables),
                .folder = options.folder,
                .input = in_.get(),
                .output = out_.get(),
                .errors = err_.get()}} {}

run_result program::wait(duration limit) const {
  const auto ended = process_.wait(limit);
  if (!ended) throw std::runtime_error{"the program did not end; it said:\n" + err()};
  return {ended->status, out(), err()};
}

std::vector<std::string> headway_with(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(),
                   environment_variable("HEADWAY_TEST_PROGRAM").value_or(in_build("headway")));
  return arguments;
}

run_result run_headway(std::vector<std::string> arguments, const run_options& options) {
  return program{headway_with(std::move(arguments)), options}.wait();
}

}  // namespace headway::test
