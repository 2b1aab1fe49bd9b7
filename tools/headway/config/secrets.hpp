// Where secrets come from. No message here ever holds one.
#pragma once

#include <expected>
#include <filesystem>
#include <string>
#include <string_view>

#include "tools/headway/config/settings.hpp"

namespace headway::config {

inline constexpr std::string_view admin_token_name = "api_token";
/// Has the secret of the default source.
inline constexpr const char* default_secret_variable = "GITHUB_WEBHOOK_SECRET";

/// Of the configuration, and of a file that it names.
inline constexpr std::size_t max_setting_file = std::size_t{1} << 20U;

/// Resolves `env:NAME`, `file:PATH` or plain text. What comes from a variable or a file loses the white
/// space around it and a byte order mark. The error follows a setting's name: `needs ..., which is not set`.
[[nodiscard]] std::expected<std::string, std::string> resolve_secret(std::string_view written);

/// Where the secrets are kept that the file does not give.
[[nodiscard]] std::filesystem::path kept_token_file(const settings& loaded);
[[nodiscard]] std::filesystem::path kept_secret_file(const settings& loaded, const http::source& of);

}  // namespace headway::config
