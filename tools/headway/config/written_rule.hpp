#pragma once

#include <map>
#include <set>
#include <string>

#include "store/model/ids.hpp"

namespace headway::config {

/// What a rule says, as far as that helps to tell whether it can ever match.
struct written_rule {
  /// For each fact or pointer, its values; a regular expression is between slashes.
  using conditions = std::map<std::string, std::set<std::string>>;

  lane_name lane;
  std::string place;  ///< Such as `lanes.plans.rules[0]`.
  conditions when;
  conditions unless;
  std::set<std::string> effects;
};

}  // namespace headway::config
