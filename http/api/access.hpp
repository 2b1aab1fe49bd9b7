#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/base/enums.hpp"
#include "store/ids.hpp"

namespace headway::http {

BOOST_DEFINE_ENUM_CLASS(scope, enqueue, work, read, metrics, admin)

/// What the bearer of a secret may do.
struct token {
  std::string name;
  std::string secret;
  std::vector<scope> scopes;
  std::optional<std::vector<lane_name>> lanes;  ///< All, if not given.
};

}  // namespace headway::http
