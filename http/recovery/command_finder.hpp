#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "http/recovery/poll_context.hpp"

namespace headway::http {

/// Finds the new comments on one repository's pull requests, and gives them to its jobs.
///
/// Every time here is by the forge's clock. What it has seen is stored, so a comment is judged once, as it
/// was at first sight. After a crash, the comment's id keeps a job from taking it a second time.
class command_finder {
public:
  /// `forge_time` is that of a reply in this pass. A comment updates its pull request, so with `last_update`,
  /// the latest of those, a repository that has been quiet is not asked.
  task<api_result<void>> look(poll_context& at, time_point forge_time, std::optional<time_point> last_update);

private:
  struct listing {
    std::vector<listed_comment> comments;
    std::string etag;
  };

  task<api_result<void>> load(poll_context& at);
  task<api_result<listing>> list(poll_context& at) const;
  static task<api_result<void>> offer(poll_context& at, listed_comment comment, time_point forge_time);
  void forget_before(time_point time);
  [[nodiscard]] std::string as_note() const;

  std::optional<std::string> stored_;        ///< Nothing until it has been loaded.
  std::string restore_;                      ///< What the store said of its last restore.
  bool begun_ = false;                       ///< The first pass has ended.
  time_point floor_;                         ///< Nothing that is older acts.
  std::map<std::int64_t, time_point> seen_;  ///< All from `floor_` on that have been judged.
  std::string etag_;                         ///< Of a first page of which all have been.
  std::optional<time_point> read_at_;        ///< Nothing unless the last look was whole.
};

}  // namespace headway::http
