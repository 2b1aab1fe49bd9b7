// The configuration that `headway init` writes.
#pragma once

#include <string>
#include <vector>

#include "http/survey/survey.hpp"

namespace headway::config {

inline constexpr const char* forge_token_variable = "FORGE_TOKEN";

struct first_settings {
  http::found_repository repository;
  std::string ca_file;
  bool tells_writers = true;
  std::vector<std::string> command;  ///< Valid UTF-8. A single word is a line for the shell.
  bool sandbox = true;
};

[[nodiscard]] std::string first_file(const first_settings& chosen);

}  // namespace headway::config
