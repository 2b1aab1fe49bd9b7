// What a command declares. `tools/commands/NAME.cpp` defines `cli::command commands::NAME_command()`,
// and the build finds it there. Only `program.cpp` sees CLI11, which is slow to compile.
#pragma once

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

struct command {
  std::string name;
  std::string group;  ///< The heading under which `--help` lists it.
  std::string summary;
  std::string examples;
  std::vector<option> options;
  std::function<int()> run;  ///< Returns the exit status.
};

/// Ends the program with status 1 and this message, which names the cause and the remedy.
struct failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace headway::cli
