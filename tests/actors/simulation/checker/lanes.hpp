// The lanes of the simulated server.
#pragma once

#include <string>
#include <string_view>

#include "store/model/ids.hpp"

namespace headway::sim {

inline constexpr std::string_view source_lane = "by-source";
inline constexpr std::string_view arrival_lane = "by-arrival";
inline constexpr std::string_view publication_lane = "publications";
inline constexpr std::string_view result_lane = "results";
inline constexpr std::string_view outcome_lane = "outcomes";

/// Of all the forge's events. Their numbers meet by chance, so lineages compete for the keys of results.
inline constexpr std::string_view reviewed_repository = "acme/web";

/// One lane may have a second name, which is its first with this in front.
inline constexpr std::string_view renamed_prefix = "new-";

[[nodiscard]] inline std::string under_first_name(std::string_view text) {
  return std::string{text.substr(text.starts_with(renamed_prefix) ? renamed_prefix.size() : 0)};
}

/// Which of its two names a lane goes by.
struct renaming {
  lane_name in_use;  ///< Both are empty if no lane has two.
  lane_name other;
  int count = 0;

  [[nodiscard]] lane_name now(std::string_view lane) const {
    return lane == other.value ? in_use : lane_name{std::string{lane}};
  }
};

}  // namespace headway::sim
