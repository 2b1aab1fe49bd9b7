// Whether a token will do for a job in a repository. Nothing on the forge changes: each write that is tried
// has a body which no forge accepts, and a forge looks at the permission first.
#pragma once

#include <string>
#include <vector>

#include "http/forges/api_settings.hpp"
#include "http/survey/finding.hpp"

namespace headway::http {

struct survey {
  /// Each is one sentence with its remedy. If there are any, the rest may be incomplete.
  std::vector<std::string> faults;
  std::string account;
  bool tells_writers = true;  ///< The forge tells the token who may push.
  int open = 0;               ///< Pull requests that polling will find.
  int from_forks = 0;         ///< Of those.
};

[[nodiscard]] task<survey> survey_of(found_repository repository, api_settings access);

}  // namespace headway::http
