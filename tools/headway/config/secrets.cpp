#include "tools/headway/config/secrets.hpp"

#include <system_error>

#include <boost/algorithm/string/trim.hpp>
#include <fmt/core.h>

#include "http/base/crypto.hpp"
#include "http/forges/provider.hpp"
#include "store/backend/new_file.hpp"
#include "store/base/system.hpp"
#include "store/base/text.hpp"
#include "tools/headway/config/tables.hpp"

namespace headway::config {
namespace {

namespace fs = std::filesystem;

std::string random_secret() {
  return random_hex(32);
}

/// Of two servers that race, only one writes it.
void create_secret_file(const fs::path& file, const std::string& secret) {
  store::new_file out{file};
  if (fs::exists(file)) return;
  out.write(secret + '\n');
  out.publish();
}

std::string keep_secret(const fs::path& file, std::string (*make)()) {
  std::error_code error;
  if (!fs::exists(file, error)) {
    if (fs::create_directories(file.parent_path(), error))
      fs::permissions(file.parent_path(), fs::perms::owner_all, error);
    if (error)
      throw cli::failure{printable(
          fmt::format("cannot make the data folder {}: {}", file.parent_path().string(), error.message()))};
    create_secret_file(file, make());
  }
  auto secret = resolve_secret("file:" + file.string());
  if (!secret)
    throw cli::failure{printable(fmt::format("the data folder {}; mend or remove it", secret.error()))};
  return *secret;
}

}  // namespace

std::expected<std::string, std::string> resolve_secret(std::string_view written) {
  std::string secret;
  const std::string place{written.substr(written.find(':') + 1)};
  if (written.starts_with("env:")) {
    secret = boost::trim_copy(environment_variable(place.c_str()).value_or(""));
    if (secret.empty())
      return std::unexpected{fmt::format("needs the environment variable {}, which is not set", place)};
  } else if (written.starts_with("file:")) {
    const auto bytes = read_text(place, max_setting_file);
    if (!bytes)
      return std::unexpected{fmt::format("needs {}, which cannot be read: {}", place, bytes.error())};
    secret = boost::trim_copy(*bytes);
    if (secret.empty()) return std::unexpected{fmt::format("needs {}, which is empty", place)};
  } else {
    secret = written;
    if (secret.empty()) return std::unexpected{"is empty"};
  }
  return secret;
}

std::vector<std::string> read_secrets(section& table, std::string_view key, settings& loaded) {
  std::vector<std::string> secrets;
  for (const std::string& written : table.texts(key).value_or(std::vector<std::string>{})) {
    auto secret = resolve_secret(written);
    if (!secret && !loaded.without_secrets) table.fail(key, secret.error());
    if (!secret) {
      loaded.unread_secrets[table.path_of(key)] = secret.error();
      continue;
    }
    loaded.digests[table.path_of(key)] += http::sha256(*secret);
    loaded.secrets.values.push_back(*secret);
    secrets.push_back(std::move(*secret));

    const bool variable = written.starts_with("env:");
    const bool plain = !variable && !written.starts_with("file:");
    const std::string folded = lower_case(written);
    const bool odd = folded.starts_with('$') || folded.starts_with("env:") || folded.starts_with("file:");
    loaded.secret_origins.push_back(
        {table.path_of(key), plain ? "the configuration file" : written, plain && odd});
    if (variable) loaded.secrets.variables.push_back(written.substr(4));
  }
  if (table.has(key) && secrets.empty() && !loaded.without_secrets) table.fail(key, "is an empty list");
  return secrets;
}

std::string read_one_secret(section& table, std::string_view key, settings& loaded) {
  const auto secrets = read_secrets(table, key, loaded);
  if (secrets.size() > 1) table.fail(key, "must be one secret, not a list");
  return secrets.empty() ? "" : secrets.front();
}

fs::path kept_token_file(const settings& loaded) {
  return loaded.data / "api.token";
}

fs::path kept_secret_file(const settings& loaded, const http::source& of) {
  return loaded.data / (of.name + ".secret");
}

void keep_secrets(settings& loaded) {
  if (!loaded.store.empty()) return;
  const auto keep = [&loaded](const std::string& setting, const fs::path& file, std::string (*make)()) {
    std::string secret = keep_secret(file, make);
    loaded.digests[setting] = http::sha256(secret);
    loaded.secrets.values.push_back(secret);
    return secret;
  };
  if (!loaded.admin_token())
    loaded.tokens.insert(loaded.tokens.begin(), {.name = std::string{admin_token_name},
                                                 .secret = keep(std::string{admin_token_name},
                                                                kept_token_file(loaded), random_secret),
                                                 .scopes = {http::scope::admin}});
  for (http::source& each : loaded.sources) {
    const auto make = http::provider_named(each.provider).make_secret;
    if (each.secrets.empty())
      each.secrets = {keep("sources." + each.name + ".secret", kept_secret_file(loaded, each),
                           make != nullptr ? make : random_secret)};
  }
}

}  // namespace headway::config
