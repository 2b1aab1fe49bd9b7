// All that a server is told. Fields have the names of their TOML settings unless a comment says otherwise.
#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "http/api/access.hpp"
#include "http/forges/source.hpp"
#include "http/wire/address.hpp"
#include "http/wire/capacity.hpp"
#include "store/model/policy.hpp"
#include "tools/headway/cli/command.hpp"
#include "tools/headway/cli/logging.hpp"
#include "tools/headway/config/written_rule.hpp"
#include "tools/headway/worker/job/settings.hpp"
#include "tools/headway/worker/settings.hpp"

namespace headway::config {

/// It has one at most of `command`, `forward`, `post_to` and `job`.
struct lane_settings {
  lane_policy policy;
  std::optional<worker::command_settings> command;
  std::optional<worker::forward_settings> forward;
  std::vector<std::string> post_to;  ///< Sources that have an `api`.
  std::optional<worker::job_settings> job;

  /// `lanes.NAME` or `jobs.NAME`.
  [[nodiscard]] std::string table() const { return (job ? "jobs." : "lanes.") + policy.name.value; }
  /// Which of the server's own workers it has: `command`, `forward`, `job` or `forge`. Empty for none.
  [[nodiscard]] std::string own_worker() const;
};

/// For people: where a secret comes from. Never the secret itself.
struct secret_origin {
  std::string setting;                ///< Such as `api_token` or `sources.github.secret`.
  std::string place;                  ///< Such as `env:HOOK_SECRET` or `headway-data/api.token`.
  bool looks_like_reference = false;  ///< It is plain text, such as `$NAME`.
};

struct settings {
  std::filesystem::path file;  ///< `--config`
  std::filesystem::path data = "headway-data";
  std::string store;        ///< A PostgreSQL URL, which may hold a password. Empty for LMDB in `data`.
  std::string advertise;    ///< Where the other nodes of a PostgreSQL store reach this one's API port.
  std::string console_url;  ///< Without a slash at its end. May be empty.
  http::address listen{.port = 8080};
  http::address api_listen{.port = 8081};
  bool open = false;  ///< `--open`. Then both addresses are loopback.
  bool without_secrets = false;
  std::size_t max_body = std::size_t{32} << 20U;
  std::size_t max_store = std::size_t{64} << 30U;
  http::capacity_limits capacity;  ///< `max_connections` and `max_buffered`.
  cli::log_settings log;           ///< `log_format` and `log_level`.

  /// One for each secret. That of `api_token` is named so, and has the scope `admin`.
  std::vector<http::token> tokens;
  std::vector<http::source> sources;  ///< Each names only coalescing lanes that exist.
  /// The rules that users write. The sources share it.
  std::shared_ptr<http::shaping_book> shaping = std::make_shared<http::shaping_book>();
  std::vector<written_rule> written_rules;
  std::vector<lane_settings> lanes;  ///< Never empty.

  std::vector<secret_origin> secret_origins;
  /// With `without_secrets`: the settings whose secrets could not be read, and why not.
  std::map<std::string, std::string> unread_secrets;
  worker::own_secrets secrets;  ///< All that the settings hold or name.

  /// A digest of each setting that is given, by its path. Only to tell what a reload changes.
  std::map<std::string, std::string> digests;

  [[nodiscard]] std::vector<lane_policy> policies() const;
  /// That of `api_token`, or null while there is none.
  [[nodiscard]] const http::token* admin_token() const;
};

/// What the command line said, which overrides the file. Empty is not given.
struct flags {
  std::string config;
  std::string data;
  std::string listen;
  std::string api_listen;
  std::string forward;
  bool open = false;
  std::string advertise;
  bool without_secrets = false;  ///< One that cannot be read is left out.
};

/// `--config`, `--data`, `--listen`, `--api-listen`, `--forward`, `--advertise` and `--open`.
[[nodiscard]] std::vector<cli::option> server_options(flags& into);

/// Reads and checks everything, and writes nothing. Secrets that belong in the data folder are still
/// missing. `adjust` has its say before the settings are checked as a whole. Throws `cli::failure`, naming
/// the file, the line and the setting.
[[nodiscard]] settings load(const flags& given, const std::function<void(settings&)>& adjust = {});

/// Adds the secrets that belong in the data folder, first making the folder and any that are not
/// there yet. With a PostgreSQL store there are none. Throws `cli::failure`.
void keep_secrets(settings& loaded);

}  // namespace headway::config
