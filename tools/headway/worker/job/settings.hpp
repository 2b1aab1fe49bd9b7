#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "store/base/enums.hpp"
#include "store/base/time.hpp"
#include "tools/headway/worker/process/process.hpp"

namespace headway::worker {

BOOST_DEFINE_ENUM_CLASS(comment_form, output, markdown)

/// The publication lane whose results are posted for all jobs.
inline constexpr std::string_view job_comments_lane = "job-comments";

/// What `[jobs.NAME]` says of its runs. Fields have the names of their TOML settings unless a comment says
/// otherwise.
struct job_settings {
  std::vector<std::string> argv;  ///< `run`. Never empty.
  bool runs_at_close = false;     ///< `on` has `close`.
  std::vector<std::string> paths;
  bool checkout = true;
  std::optional<comment_form> comment;
  environment variables;  ///< `env` and `secrets`.
  bool sandbox = true;
  std::vector<std::filesystem::path> readable;
  std::vector<std::filesystem::path> writable;
  duration timeout = std::chrono::hours{1};
  duration grace = std::chrono::minutes{1};
  int concurrency = 4;               ///< With zero the server leaves the job to other workers.
  std::optional<bool> cancel_stale;  ///< If it is not given, for pull requests only.

  [[nodiscard]] bool needs_git() const { return checkout || !paths.empty(); }
};

}  // namespace headway::worker
