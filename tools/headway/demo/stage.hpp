#pragma once

#include <filesystem>
#include <functional>
#include <list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <boost/asio/io_context.hpp>

#include "http/webhooks/sign.hpp"
#include "tools/headway/cli/stop_signals.hpp"
#include "tools/headway/client/blocking.hpp"
#include "tools/headway/worker/keeper/scratch_folder.hpp"

namespace headway::demo {

/// Thrown by whatever waits, once the user has asked to stop.
struct interrupted : std::exception {};

/// A real server in a temporary folder, on free loopback ports. When this goes, so do the server, the
/// workers and the folder.
class stage {
public:
  /// `lanes` is TOML, and has a lane `webhooks`.
  explicit stage(std::string_view lanes);
  ~stage();
  stage(const stage&) = delete;
  stage& operator=(const stage&) = delete;

  const std::filesystem::path& folder() const { return folder_.path(); }
  const std::string& api_url() const { return api_url_; }
  const std::string& token() const { return token_; }
  client::blocking& api() { return *api_; }

  /// Signs and sends it as GitHub would, and returns the answer.
  client::document deliver(http::webhook hook);

  void write_script(const std::string& name, std::string_view body) const;
  /// Appends to the configuration's file.
  void add_settings(std::string_view toml) const;

  /// Runs another `headway` command in the folder, and returns its output. Throws if it fails.
  std::string run(std::vector<std::string> arguments, std::string_view input = {});
  /// Leaves one running, with its output dropped.
  void start(std::vector<std::string> arguments);

  /// Throws if the server has ended.
  void pause(duration span);
  /// Pauses until it holds. Throws if that takes a minute.
  void await(const std::function<bool()>& condition);

private:
  worker::launch launch_of(std::vector<std::string> arguments) const;
  std::string await_address(std::string_view label);

  boost::asio::io_context signal_context_{1};
  bool interrupted_ = false;
  cli::stop_signals signals_{signal_context_, [this] { interrupted_ = true; }};
  worker::scratch_folder folder_;
  std::string token_;
  http::source github_;
  descriptor nowhere_;
  worker::memory_file server_log_;
  std::optional<worker::process> server_;
  std::list<worker::process> workers_;
  std::string api_url_;
  std::optional<client::blocking> api_;
  std::optional<client::blocking> hooks_;
};

}  // namespace headway::demo
