// How a lane's items are worked on. Fields have the names of their TOML settings unless a comment
// says otherwise.
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "actors/requests.hpp"
#include "store/base/time.hpp"
#include "store/model/body.hpp"

namespace headway::worker {

inline constexpr int max_concurrency = 256;
inline constexpr int max_batch = max_batch_items;

/// Headway's own secrets, which no run is to get or to show.
struct own_secrets {
  std::vector<std::string> variables;  ///< The names of those that hold one.
  std::vector<std::string> values;
};

/// `[lanes.NAME]`: runs a command for each item, as `headway work` does.
struct command_settings {
  std::vector<std::string> argv;             ///< `command`. Never empty.
  int concurrency = 1;                       ///< From 1 to `max_concurrency`.
  std::optional<duration> timeout;           ///< Without one, only the lane's `max_runtime` ends a run.
  duration grace = std::chrono::seconds{5};  ///< From SIGTERM to SIGKILL.
  bool cancel_stale = false;
  stranger_handling strangers = stranger_handling::skip;
  std::optional<int> batch;  ///< From 1 to `max_batch`. When given, the command reads a list of items.
  std::string publish_to =
      "publications";  ///< The lane for what the command writes to `HEADWAY_PUBLISH_FILE`.
};

/// `[lanes.NAME.forward.idle]`: asks a bot that answers before it has finished whether it is done.
struct idle_probe {
  std::string url;      ///< Required. Answers a GET with JSON.
  std::string busy;     ///< Required. A JSON Pointer to what is 0 or false once the bot is idle.
  std::string closing;  ///< A JSON Pointer to what is true while the bot drops what it is sent. May be empty.
  duration interval = std::chrono::seconds{1};
  duration timeout = std::chrono::minutes{30};  ///< A bot that is still busy after this counts as done.
};

/// `[lanes.NAME.forward]`: posts each item to an existing bot.
struct forward_settings {
  std::string url;      ///< Required. `http` or `https`.
  int concurrency = 4;  ///< From 1 to `max_concurrency`.
  duration timeout = std::chrono::seconds{30};
  duration hold{0};               ///< Keeps the item leased this long after a 2xx, before any probe.
  std::filesystem::path ca_file;  ///< Empty for the system's certificates.
  std::optional<idle_probe> idle;
  std::string secret;      ///< The bot's own. Empty if it has the source's.
  header_list headers;     ///< Their values are secrets.
  std::set<int> fail_on;   ///< Statuses that are final, whatever the defaults say.
  std::set<int> retry_on;  ///< And those that are not.
};

}  // namespace headway::worker
