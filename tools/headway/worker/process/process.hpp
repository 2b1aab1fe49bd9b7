// Child processes, on Linux.
#pragma once

#include <csignal>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <sys/types.h>

#include "store/base/time.hpp"
#include "tools/headway/worker/process/stdio.hpp"

namespace headway::worker {

using environment = std::map<std::string, std::string>;

[[nodiscard]] environment current_environment();

/// Moves our variables to where `/proc` does not show them. Call it before there are threads.
void hide_environment();

/// The file that a name stands for, by `PATH` unless it has a slash.
/// Throws `std::runtime_error`, with a message for the user, if that cannot be run.
[[nodiscard]] std::filesystem::path find_program(const std::string& name);

struct launch {
  std::vector<std::string> argv;
  environment variables;
  std::filesystem::path folder;  ///< Empty for ours.
  int input = 0;
  int output = 1;
  int errors = 2;
  bool ends_with_thread = true;  ///< It gets SIGTERM if the thread that started it ends.
};

/// How a process ended. A signal makes the status 128 plus its number, as in a shell.
struct ending {
  int status = 0;
  int signal = 0;
};

[[nodiscard]] ending ending_of(const siginfo_t& child);

/// Starts a child that leads a session of its own, and so a process group, with default signal handling and
/// no descriptors but its three. Throws `std::runtime_error`, with a message for the user.
[[nodiscard]] pid_t start_process(const launch& how);

/// Owns a child of `start_process`.
class process {
public:
  explicit process(const launch& how);
  /// Kills what is left of the group.
  ~process();
  process(const process&) = delete;
  process& operator=(const process&) = delete;

  pid_t id() const { return id_; }

  /// Waits at most this long for the child to end.
  std::optional<ending> wait(duration limit = {}) const;

  void signal_group(int number) const;

private:
  pid_t id_;  ///< Nobody else can get this number, since the child is reaped only when this goes.
};

}  // namespace headway::worker
