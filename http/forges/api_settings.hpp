// What a `github` source may ask of GitHub's API. Fields have the names of their TOML settings.
#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <vector>

#include "store/base/time.hpp"

namespace headway::http::github {

/// `[sources.NAME.api]`. It has either a token, or an App's id and private key.
struct api_settings {
  std::string url = "https://api.github.com";
  std::string token;
  std::string app_id;
  std::string private_key;  ///< PEM.
  std::filesystem::path ca_file;
  duration timeout = std::chrono::seconds{5};
};

/// `[sources.NAME.head_reconciler]`
struct reconciler_settings {
  std::vector<std::string> repositories;  ///< As `owner/name`. Never empty.
  duration interval = std::chrono::minutes{5};
  duration grace = std::chrono::minutes{2};  ///< How long a webhook may take to arrive by itself.
  int max_pages = 20;                        ///< For one pass over all the repositories.
  bool report_only = false;
};

}  // namespace headway::http::github
