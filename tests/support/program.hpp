// Runs the built program, or any other, and keeps what it prints.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

#include "tools/headway/worker/process/process.hpp"

namespace headway::test {

/// Long enough for a loaded machine. Only a failing test waits it out.
inline constexpr duration patience = std::chrono::seconds{30};

/// Returns once the condition holds. Throws, which fails the test, if it never does.
void until(const std::function<bool()>& condition,
           std::source_location where = std::source_location::current());

/// Empty if there is no such file.
[[nodiscard]] std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view bytes);

struct run_options {
  std::string input;
  /// Added to the test's own, from which `HEADWAY_*` and `GITHUB_*` are removed. An empty value unsets.
  worker::environment variables;
  std::filesystem::path folder;
};

struct run_result {
  int status = 0;  ///< 128 plus the signal's number, if one ended it.
  std::string out;
  std::string err;
};

/// A program that runs until it ends or this goes. The thread that starts it must outlive it.
/// The built program is first on its `PATH`, so that scripts can call `headway`.
class program {
public:
  explicit program(std::vector<std::string> argv, const run_options& options = {});

  pid_t id() const { return process_.id(); }
  bool running() const { return !process_.wait(); }
  void signal(int number) const { process_.signal_group(number); }

  /// What it has printed so far.
  std::string out() const { return out_.contents(); }
  std::string err() const { return err_.contents(); }

  /// Throws if it has not ended within the limit.
  run_result wait(duration limit = patience) const;

private:
  worker::memory_file in_;
  worker::memory_file out_;
  worker::memory_file err_;
  worker::process process_;
};

/// The built program's path, followed by the arguments.
[[nodiscard]] std::vector<std::string> headway_with(std::vector<std::string> arguments);

/// Runs the built program to its end.
run_result run_headway(std::vector<std::string> arguments, const run_options& options = {});

}  // namespace headway::test
