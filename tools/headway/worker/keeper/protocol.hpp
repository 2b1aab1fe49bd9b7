// A keeper is a process between a worker and a command. Every orphan of the command becomes its child, so it
// can stop all that the command started. It does so when it is told to, when the worker dies, and when the
// time that it was last given has come. So a worker that is frozen or killed cannot leave a run going.
//
//   worker                            keeper
//   order, with the command    ->
//                              <-     news: started, or not_started
//   order, for each renewal    ->
//                              <-     news: ended, with what the command wrote
//
// It then waits for the next command, since starting the program takes longer than a short run.
#pragma once

#include <cstddef>

#include "http/base/pause.hpp"
#include "tools/headway/worker/process/process.hpp"

namespace headway::worker {

/// The only argument of the program when it is to be a keeper. Its channel is its standard input.
inline constexpr std::string_view keeper_argument = "--keep-runs";

/// As a `stop_at`, it also says that the worker is awake.
inline constexpr instant at_once{};

/// Without files, only `stop_at` counts. With them, the text has these words, each ended by a zero byte: the
/// variable for the command's file, its arguments, and then a name and a value for each other variable.
struct keeper_order {
  enum file : std::size_t { input, output, errors, output_reader, errors_reader, held };

  instant stop_at;
  instant timeout_at = never;
  duration grace{};
  std::size_t max_written = 0;
  std::size_t arguments = 0;
  bool keeps_daemons = true;  ///< If the command ends by itself.
};

enum class interruption { none, timeout, worker };

/// What has become of the file that a command may write to.
enum class file_state { read, missing, refused };

struct keeper_news {
  enum class kind { started, not_started, ended };

  kind what = kind::ended;
  pid_t session = 0;  ///< Of one that has started.
  int error = 0;      ///< Why it has not. The text says so in words.
  ending end;
  interruption cause = interruption::none;
  file_state written = file_state::read;  ///< The text is what it holds, or else why it was not read.
  bool has_daemons = false;               ///< Then the next stop would reach those, so there must be none.
};

}  // namespace headway::worker
