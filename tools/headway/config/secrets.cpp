#include "tools/headway/config/secrets.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <system_error>

#include <boost/algorithm/string/trim.hpp>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include "http/forges/provider.hpp"
#include "store/base/text.hpp"
#include "tools/headway/client/endpoint.hpp"

namespace headway::config {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_small_file = std::size_t{1} << 20U;

using open_file = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

std::string last_error() {
  return std::generic_category().message(errno);
}

std::string random_secret() {
  return random_hex(32);
}

/// The file appears whole or not at all, and of two servers that race, both read the winner's.
void create_secret_file(const fs::path& file, const std::string& secret) {
  std::string draft = file.string() + ".XXXXXX";
  const std::string line = secret + '\n';
  const int out = ::mkostemp(draft.data(), O_CLOEXEC);  // With mode 0600.
  const int folder = ::open(file.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const bool done = out >= 0 && ::write(out, line.data(), line.size()) == std::ssize(line) &&
                    ::fsync(out) == 0 && (::link(draft.c_str(), file.c_str()) == 0 || errno == EEXIST) &&
                    ::fsync(folder) == 0;
  const std::string cause = last_error();
  if (out >= 0) ::unlink(draft.c_str());
  for (const int each : {out, folder})
    if (each >= 0) ::close(each);
  if (!done) throw cli::failure{printable(fmt::format("cannot write {}: {}", file.string(), cause))};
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

std::expected<std::string, std::string> read_small_file(const fs::path& file) {
  const open_file in{std::fopen(file.c_str(), "rbe"), std::fclose};
  if (!in) return std::unexpected{last_error()};
  std::string bytes(max_small_file + 1, '\0');
  bytes.resize(std::fread(bytes.data(), 1, bytes.size(), in.get()));
  bytes.shrink_to_fit();
  if (std::ferror(in.get()) != 0) return std::unexpected{last_error()};
  if (bytes.size() > max_small_file) return std::unexpected{"it is over " + format_size(max_small_file)};
  if (bytes.contains('\0')) return std::unexpected{"it is UTF-16 or not text; save it as UTF-8"};
  return bytes;
}

std::expected<std::string, std::string> resolve_secret(std::string_view written) {
  std::string secret;
  const std::string place{written.substr(written.find(':') + 1)};
  if (written.starts_with("env:")) {
    secret = boost::trim_copy(client::variable(place.c_str()).value_or(""));
    if (secret.empty())
      return std::unexpected{fmt::format("needs the environment variable {}, which is not set", place)};
  } else if (written.starts_with("file:")) {
    const auto bytes = read_small_file(place);
    if (!bytes)
      return std::unexpected{fmt::format("needs {}, which cannot be read: {}", place, bytes.error())};
    secret = boost::trim_copy(std::string{without_bom(*bytes)});
    if (secret.empty()) return std::unexpected{fmt::format("needs {}, which is empty", place)};
  } else {
    secret = written;
    if (secret.empty()) return std::unexpected{"is empty"};
  }
  return secret;
}

fs::path kept_token_file(const settings& loaded) {
  return loaded.data / "api.token";
}

fs::path kept_secret_file(const settings& loaded, const http::source& of) {
  return loaded.data / (of.name + ".secret");
}

void keep_secrets(settings& loaded) {
  if (!loaded.store.empty()) return;
  if (!loaded.admin_token())
    loaded.tokens.insert(loaded.tokens.begin(),
                         {.name = std::string{admin_token_name},
                          .secret = keep_secret(kept_token_file(loaded), random_secret),
                          .scopes = {http::scope::admin}});
  for (http::source& each : loaded.sources) {
    const auto make = http::provider_named(each.provider).make_secret;
    if (each.secrets.empty())
      each.secrets = {keep_secret(kept_secret_file(loaded, each), make != nullptr ? make : random_secret)};
  }
}

}  // namespace headway::config
