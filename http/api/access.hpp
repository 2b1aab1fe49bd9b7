#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/base/enums.hpp"
#include "store/model/body.hpp"
#include "store/model/ids.hpp"
#include "store/model/refusal.hpp"

namespace headway::http {

BOOST_DEFINE_ENUM_CLASS(scope, enqueue, work, read, metrics, admin)

/// What the bearer of a secret may do.
struct token {
  std::string name;
  std::string secret;
  std::vector<scope> scopes;
  std::optional<std::vector<lane_name>> lanes;  ///< All, if not given.

  /// Refuses unless it has that scope.
  [[nodiscard]] result<void> require(scope needed) const;
  [[nodiscard]] bool reaches(const lane_name& lane) const;
};

/// Who may use the API.
struct access_rules {
  std::vector<token> tokens;
  bool open = false;  ///< No token is needed, and no signature.

  /// The token that a request bears. On an open server that is `full_access()`.
  [[nodiscard]] result<const token*> identify(const header_list& headers) const;
  /// A copy of it, if it has that scope.
  [[nodiscard]] result<token> admit(const header_list& headers, scope needed) const;
};

[[nodiscard]] const token& full_access();

}  // namespace headway::http
