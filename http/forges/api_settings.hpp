// What a source may ask of its forge's API. Fields have the names of their TOML settings.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "store/base/time.hpp"

namespace headway::http {

/// `[sources.NAME.api]`. It has either a token, or a GitHub App's id and private key.
struct api_settings {
  std::string url;
  std::string token;
  std::string app_id;
  std::string private_key;  ///< PEM.
  std::filesystem::path ca_file;
  duration timeout = std::chrono::seconds{5};

  friend bool operator==(const api_settings&, const api_settings&) = default;
};

/// `[sources.NAME.head_reconciler]`
struct reconciler_settings {
  std::vector<std::string> repositories;  ///< Each is `owner/name`, `owner/*` or `*`. Never empty.
  duration interval = std::chrono::minutes{5};
  duration grace = std::chrono::minutes{2};   ///< How long a webhook may take to arrive by itself.
  duration lookback = std::chrono::days{7};   ///< A pull request that has been idle for longer is left alone.
  int max_pages = 20;                         ///< For one pass over all the repositories.
  int retry_failed = 0;                       ///< How often a head that has failed is tried again.
  duration cool_off = std::chrono::hours{1};  ///< Before each of those tries.
  bool report_only = false;
  bool polls = false;  ///< The source has `poll`, and may have no webhook.
};

/// `[sources.NAME.recovery]`
struct recovery_settings {
  std::vector<std::string> hooks;  ///< Their paths in the API. Never empty.
  duration interval = std::chrono::minutes{5};
  duration lookback = std::chrono::hours{24};
  int max_pages = 100;  ///< For each hook in one pass.
};

}  // namespace headway::http
