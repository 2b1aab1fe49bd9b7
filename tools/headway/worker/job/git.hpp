// Runs git so that nothing in a repository, and no setting of this machine, can have it start a program or
// reach another host.
#pragma once

#include <filesystem>
#include <stdexcept>

#include "tools/headway/worker/job/tool.hpp"

namespace headway::worker {

struct git_remote {
  std::string url;
  std::string authorization;  ///< The header's value. Git gets it in its environment.
  std::filesystem::path ca_file;
};

struct git_failure : std::runtime_error {
  enum cause_type {
    missing,  ///< The forge does not have what was asked for.
    remote,   ///< It is away, or refuses.
    local,    ///< The mirror may be damaged.
    unfit,    ///< No other try would do better.
    machine,  ///< The disk is full, or git cannot start.
    stopped,
  };

  git_failure(cause_type why, const std::string& message) : std::runtime_error{message}, cause{why} {}

  cause_type cause;
};

/// Whether the text is a whole hash, of SHA-1 or SHA-256, in lower case.
[[nodiscard]] bool is_whole_commit(std::string_view text);

/// Those of the variables that give the way to the network: the proxy's, and `PATH`.
[[nodiscard]] environment network_variables(const environment& ours);

class git {
public:
  git(const environment& ours, std::stop_token stop);

  /// The same, with the right to fetch from there.
  [[nodiscard]] git with(const git_remote& from) const;
  /// The same, with the objects of another repository beside its own.
  [[nodiscard]] git borrowing(const std::filesystem::path& objects) const;

  /// Returns its output. Throws `git_failure`, whose message begins with `cannot` and then `what`. Exit
  /// status 1 without a complaint is git's way to answer no, and gives no output.
  std::string run(std::string_view what, const std::filesystem::path& repository,
                  std::vector<std::string> arguments) const;

  /// Makes an empty repository for commits like this one. It has a work tree if it is named `.git`.
  void init(const std::filesystem::path& repository, std::string_view commit) const;

  const std::stop_token& stop() const { return stop_; }

private:
  void set(const std::string& name, const std::string& value);

  environment variables_;
  int settings_ = 0;
  std::stop_token stop_;
};

}  // namespace headway::worker
