#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tests/support/server.hpp"

namespace headway::test {

/// The arguments of `headway work FLAGS -- sh -c SCRIPT`.
inline std::vector<std::string> work_on(std::vector<std::string> flags, std::string script) {
  flags.insert(flags.begin(), "work");
  flags.insert(flags.end(), {"--", "sh", "-c", std::move(script)});
  return flags;
}

/// Shell that waits until the test has made the file `go`.
inline const std::string wait_for_go = "until [ -e go ]; do sleep 0.02; done";

/// Shell that waits for its trap. It starts nothing that lasts, since a shell's child can miss a signal
/// that comes between its fork and its exec.
inline const std::string wait_for_signal = "while :; do sleep 0.02; done";

/// A lane whose lease is soon waited out. A worker on a loaded machine would lose a shorter one by accident.
inline const std::string short_lease = "[lanes.webhooks]\nlease = '3s'\nretry_delay = '1ms'\n";

inline std::string file_of(const server& headway, const char* name) {
  return read_file(headway.folder() / name);
}

inline void until_file(const server& headway, const char* name) {
  until([&] { return exists(headway.folder() / name); });
}

inline void let_go(const server& headway) {
  write_file(headway.folder() / "go", "");
}

inline void until_state(const server& headway, const std::string& id, std::string_view state,
                        std::source_location where = std::source_location::current()) {
  until([&] { return headway.state(id) == state; }, where);
}

/// Whether the process whose id is in the file still runs. One that nobody has reaped does not.
inline bool still_runs(const server& headway, const char* pid_file) {
  const std::string status =
      read_file("/proc/" + std::to_string(std::stoi(file_of(headway, pid_file))) + "/stat");
  return !status.empty() && !status.contains(") Z ");
}

}  // namespace headway::test
