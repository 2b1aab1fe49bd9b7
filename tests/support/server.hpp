// The real program, serving on loopback. A test folder that uses it links `headway_test_server`.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/json/value.hpp>

#include "http/wire/message.hpp"
#include "tests/support/held_port.hpp"
#include "tests/support/postgres.hpp"
#include "tests/support/program.hpp"
#include "tests/support/temp_folder.hpp"

namespace headway::test {

inline constexpr std::string_view api_token = "test-token-0123456789abcdef";
inline constexpr std::string_view hook_secret = "test-secret-0123456789abcdef";

struct reply : http::response {
  /// The body, parsed.
  boost::json::value json() const;
  /// The string at a JSON Pointer, or any other value as JSON, or nothing if there is none.
  std::string text(std::string_view pointer) const;
  /// Throws if there is no integer at the pointer.
  std::int64_t number(std::string_view pointer) const;
};

/// One request to any server, with only the headers given. Throws if no reply comes.
reply fetch(const std::string& url, http::request message);

/// The fields of GitHub's `pull_request` event that Headway reads.
struct pull_request {
  std::string head = "A";
  int second = 1;  ///< Of `updated_at`.
  std::string action = "synchronize";
  std::int64_t number = 7;
  std::string repository = "acme/app";
  std::string before;
  bool draft = false;

  std::string json() const;
};

struct server_options {
  /// Follows the fixture's `data`, `listen`, `api_listen` and `api_token`. Without sources or lanes in it
  /// the defaults apply, with `hook_secret` in `GITHUB_WEBHOOK_SECRET`.
  std::string toml;
  worker::environment variables;
  std::vector<std::string> flags;
  /// The setting `store`, if not `chosen_store()`. A restart keeps the first.
  std::optional<std::string> store;
};

/// Ready once constructed, and killed when it goes. Requests may come from any thread.
class server {
public:
  explicit server(server_options options = {});
  explicit server(std::string toml) : server{server_options{.toml = std::move(toml)}} {}

  /// The working folder of the server and of `run`. It holds `headway.toml` and `data`.
  const std::filesystem::path& folder() const { return folder_.path(); }
  std::string hook_url() const { return hook_port_.url(); }
  std::string api_url() const { return api_port_.url(); }
  /// Standard error of every start so far.
  std::string log() const;
  /// A thread of its own writes the log, which may lag behind the replies.
  void await_log(std::string_view text, std::source_location where = std::source_location::current()) const;
  const program& process() const { return *process_; }

  /// Sends SIGTERM, and returns the exit status.
  int stop();
  void kill();
  /// Starts it on the same data and ports, after killing it if it is running.
  void restart();
  void restart(server_options changed);
  /// Writes the file with other settings, for a reload or a restart to find.
  void rewrite(std::string toml);

  /// To the API port, with `api_token`.
  reply get(std::string target) const;
  reply post(std::string target, std::string json = {}) const;
  reply put(std::string target, std::string json) const;

  /// To the source `github`, signed with `hook_secret`. An empty delivery id is a new one.
  reply hook(std::string body, std::string event = "pull_request", std::string delivery_id = {}) const;
  /// Delivers the event, and returns its item's id. Throws unless it was queued.
  std::string push(const pull_request& event) const;

  reply item(const std::string& id) const { return get("/v1/items/" + id); }
  std::string state(const std::string& id) const { return item(id).text("/state"); }

  /// Another `headway` command in `folder()`, with `HEADWAY_API` and `HEADWAY_TOKEN` set for this server.
  run_result run(std::vector<std::string> arguments, run_options options = {}) const;
  std::unique_ptr<program> spawn(std::vector<std::string> arguments, run_options options = {}) const;

private:
  void launch();
  reply call(std::string method, std::string target, std::string body) const;

  temp_folder folder_;
  server_options options_;
  std::string store_;
  held_port hook_port_;
  held_port api_port_;
  std::string earlier_log_;
  std::unique_ptr<program> process_;
};

}  // namespace headway::test
