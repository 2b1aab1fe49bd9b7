// The processes of a run, as `/proc` shows them.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <sys/types.h>

namespace headway::worker {

struct relative {
  /// Unlike an id alone, it is never used again.
  using identity = std::pair<pid_t, std::uint64_t>;

  pid_t id = 0;
  pid_t parent = 0;
  pid_t session = 0;
  std::uint64_t born = 0;
  std::string name;
  bool catches_term = false;

  identity who() const { return {id, born}; }
  [[nodiscard]] bool is_shell() const;
  /// The pipe that is open under this number, or nothing.
  [[nodiscard]] std::string pipe_at(int number) const;
};

/// Parents come before their children.
using family = std::vector<relative>;

/// The living processes that are chosen, and all that descend from them.
[[nodiscard]] family family_of(const std::function<bool(const relative&)>& chosen);

/// False if there was none that we may kill.
bool kill_all(const family& living);

}  // namespace headway::worker
