// Pull requests, and who may push to them, as GitHub's API tells of that, and Gitea's.
#pragma once

#include "http/forges/forge_api.hpp"

namespace headway::http {

/// A forge's words for a push to a pull request.
struct push_naming {
  std::string_view event;
  std::string_view action;
};

/// Nothing without a state and a head. `installation` is that of the App which asked, if one did.
[[nodiscard]] std::optional<pull_state> read_github_pull_state(const json_view& pull, push_naming push,
                                                               std::optional<std::int64_t> installation = {});

/// `/repos/OWNER/NAME/pulls`, unless the name is not fit for a path.
[[nodiscard]] api_result<std::string> pulls_path(const std::string& repository);

/// Where an account's permission is, unless a name is not fit for a path.
[[nodiscard]] api_result<std::string> permission_path(const std::string& repository, const account& who);
[[nodiscard]] api_result<bool> permits_pushing(const api_result<response>& reply);

}  // namespace headway::http
