// What it takes to tell one forge from another, and to try a token there.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "http/wire/message.hpp"

namespace headway::http {

struct hosted_forge {
  std::string pages;
  std::string api_url;
};

struct forge_guide {
  std::string_view title;
  /// Optional, for the hosts that are known by their names.
  std::optional<hosted_forge> (*hosted_at)(const std::string& host) = nullptr;
  std::string_view api_path;  ///< On any other host.
  /// A path in the API whose reply to a request without a token is this forge's own, even if it is a refusal.
  std::string_view greeting;
  bool (*recognises)(const response& reply) = nullptr;

  std::string_view token_page;
  // What a token needs, in the words of that page.
  std::string_view for_everything;
  std::string_view for_code;
  std::string_view for_pulls;
  std::string_view for_account;
  std::string_view for_writers;  ///< To ask who may push.

  // After the repository's own path in the API.
  std::string_view commits_path;
  std::string (*comments_path)(std::int64_t number) = nullptr;
};

[[nodiscard]] const forge_guide& github_guide();
[[nodiscard]] const forge_guide& gitlab_guide();
[[nodiscard]] const forge_guide& gitea_guide();

}  // namespace headway::http
