#pragma once

#include <expected>
#include <filesystem>
#include <optional>
#include <string>

#include "http/base/task.hpp"
#include "http/forges/provider.hpp"
#include "http/survey/repository_address.hpp"

namespace headway::http {

struct found_repository {
  const provider* forge = nullptr;  ///< It has an API.
  std::string pages;                ///< The forge's own address.
  std::string api_url;
  std::string name;
};

/// For the hosts that are known by their names. It asks nobody.
[[nodiscard]] std::optional<found_repository> find_hosted(const repository_address& address);

/// That, or else asks the address's own host which forge it is, without credentials. The error has the
/// remedy.
[[nodiscard]] task<std::expected<found_repository, std::string>> find_forge(repository_address address,
                                                                            std::filesystem::path ca_file);

}  // namespace headway::http
