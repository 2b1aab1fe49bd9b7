// What a command declares. `tools/headway/commands/NAME.cpp` defines `cli::command commands::NAME_command()`,
// and the build finds it there. Only `program.cpp` sees CLI11, which is slow to compile.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "store/base/time.hpp"

namespace headway::cli {

/// Where a parsed value goes. It must outlive the command, so `run` usually owns it.
using destination = std::variant<bool*, std::string*, std::int64_t*, std::optional<std::int64_t>*,
                                 std::optional<duration>*, std::vector<std::string>*>;

struct option {
  std::string name;        ///< `--flag`, or a bare word for a positional argument.
  std::string value_name;  ///< Such as `FILE`; empty for a switch.
  std::string help;
  destination into;
  bool required = false;
};

/// The headings of `--help`, in their order. Any other comes after these.
inline constexpr std::array groups{"Start", "Send and work", "Inspect", "Operate"};

struct command {
  std::string name;
  std::string group;     ///< The heading under which `--help` lists it.
  std::string summary;   ///< One line. What follows a line break is shown only in the command's own help.
  std::string examples;  ///< Lines, which `--help` indents.
  std::vector<option> options;
  std::function<int()> run;  ///< Returns the exit status.
};

/// Ends the program with status 1 and this message, which names the cause and the remedy.
struct failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Ends the program with status 2: the command line itself is wrong.
struct usage_error : failure {
  using failure::failure;
};

/// The value of that option, which must lie between the two. Throws `usage_error`.
inline int within(const std::string& name, std::int64_t value, int least, int most) {
  if (value >= least && value <= most) return static_cast<int>(value);
  throw usage_error{name + " must be from " + std::to_string(least) + " to " + std::to_string(most)};
}

}  // namespace headway::cli
