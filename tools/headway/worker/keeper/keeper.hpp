// The worker's side of `protocol.hpp`.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "tools/headway/worker/keeper/channel.hpp"
#include "tools/headway/worker/keeper/protocol.hpp"

namespace headway::worker {

/// What a keeper is to run.
struct kept_command {
  std::vector<std::string> argv;
  environment variables;
  std::string file_variable;  ///< Is to name an empty file, which is read when the command has ended.
  std::vector<int> files;     ///< In the order of `keeper_order::file`.
  keeper_order order;         ///< `arguments` is filled in.
};

struct kept_end {
  keeper_news news;
  std::string text;
};

/// A keeper's process, which is killed when this goes. It runs one command at a time.
class keeper {
public:
  /// Throws `std::runtime_error`, with a message for the user.
  explicit keeper(const environment& variables) : keeper{variables, channel::make_ends()} {}

  /// Whether it can take a command.
  [[nodiscard]] bool is_free() const { return free_ && !process_.wait(); }

  /// Throws `std::runtime_error` if the keeper cannot be told.
  void start(kept_command command);
  void stop_at(instant time) const { channel_.send(keeper_order{.stop_at = time}); }
  /// Returns `not_started` or `ended`. If the keeper dies, it kills what is left of the run, and then throws
  /// `std::runtime_error`.
  [[nodiscard]] http::task<kept_end> until_end();

private:
  keeper(const environment& variables, std::pair<descriptor, descriptor> ends);

  channel channel_;
  process process_;
  bool free_ = true;
};

}  // namespace headway::worker
