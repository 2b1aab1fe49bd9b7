#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include "store/model/item.hpp"

namespace headway::sim {

[[nodiscard]] std::string describe(const item& x);

/// What a run has shown. Checks run inside the actors, where nothing may be thrown, so the first
/// broken promise is kept here and ends the run.
struct findings {
  void require(bool holds, std::string_view promise, std::string_view detail = {}) {
    if (!holds && !broken) broken = fmt::format("{}: {}", promise, detail);
  }

  void require(bool holds, std::string_view promise, const item& about) {
    if (!holds) require(false, promise, describe(about));
  }

  /// Counts an event, so that a test can tell whether the histories still reach it.
  void saw(std::string_view event) {
    ++seen[std::string{event}];
    if (traced) fmt::print("  {}\n", event);
  }

  std::optional<std::string> broken;
  std::map<std::string, std::int64_t> seen;
  bool traced = false;  ///< Print each event and each change.
};

}  // namespace headway::sim
