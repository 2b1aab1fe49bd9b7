// One run of a command, from its start until nothing of it is left.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tools/headway/worker/command/command_stream.hpp"
#include "tools/headway/worker/keeper/keeper.hpp"
#include "tools/headway/worker/loop/masking.hpp"
#include "tools/headway/worker/loop/runner.hpp"

namespace headway::worker {

struct invocation {
  std::vector<std::string> argv;
  environment variables;
  std::string input;
  std::string file_variable;  ///< If any, is to name an empty file, which is read when the command has ended.
  std::size_t max_written = 0;
  std::optional<duration> timeout;
  duration grace{};
  std::string log_label;  ///< See `command_stream`.
  bool keeps_daemons = true;
  int held = -1;  ///< A descriptor that stays open until nothing of the run is left, even if we die.
  /// These get what it prints, in place of our own streams. With the first alone, that gets its errors too.
  output_sink take_output;
  output_sink take_errors;
};

struct written_file {
  file_state state = file_state::read;
  std::string text;  ///< Not yet masked. If it was not read, why not.
};

struct execution {
  ending end;
  interruption cause = interruption::none;
  std::string error_tail;
  written_file written;
};

/// Runs commands, each under a keeper, and has those wait for the next.
class command_starter {
public:
  /// The keepers get these variables, and look for programs on their `PATH`.
  explicit command_starter(environment inherited);

  const environment& inherited() const { return inherited_; }

  /// Ends once the command has ended or been stopped, and all that it started too. It is stopped at its
  /// timeout, when the work is cancelled or stopping, and at the lease's end. Throws `own_fault` if it did
  /// not start, unless the items are to blame.
  [[nodiscard]] task<execution> run(const assignment& work, const secret_mask& mask, invocation call);

private:
  std::unique_ptr<keeper> free_keeper();

  environment inherited_;
  std::vector<std::unique_ptr<keeper>> idle_;
};

}  // namespace headway::worker
