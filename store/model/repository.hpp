#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace headway {

/// A repository under one of its names, which is in lower case.
struct repository_sighting {
  std::string source;
  std::string id;  ///< May be empty.
  std::string name;

  friend auto operator<=>(const repository_sighting&, const repository_sighting&) = default;
};

struct repository_name {
  repository_sighting seen;
  std::string in_keys;     ///< What the repository is called in keys.
  std::int64_t order = 0;  ///< Of first sightings.
};

}  // namespace headway
