// Who the nodes are and which of them is active, as the database has it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "store/base/time.hpp"

namespace headway::store {

/// A leader's lock that is not renewed for this long, by the database's clock, may be taken.
inline constexpr duration leader_period = std::chrono::seconds{3};

struct member {
  std::string id;  ///< Random, and new at each start.
  std::string advertise;
  std::string version;
  time_point started_at;
  duration unseen{};  ///< Since it last reached the database.

  [[nodiscard]] bool present() const { return unseen < leader_period; }
};

struct leader {
  std::int64_t epoch = 0;
  std::string holder;  ///< A node's id.
  std::string advertise;
  bool expired = true;  ///< Or released.
};

struct members {
  leader active;
  std::vector<member> nodes;
};

}  // namespace headway::store
