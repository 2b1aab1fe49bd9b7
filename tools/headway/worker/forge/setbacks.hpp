#pragma once

#include <map>
#include <optional>
#include <string>

#include "http/engine/outage_board.hpp"
#include "http/forges/api_client.hpp"
#include "tools/headway/worker/loop/outage_schedule.hpp"
#include "tools/headway/worker/loop/runner.hpp"

namespace headway::worker {

struct write_place {
  std::string source;
  std::string repository;
  std::string_view needs;  ///< The permission.
};

/// What a write that failed is to report, and what keeps a lane from writing. Whatever can pass or be mended
/// costs no attempt, so the write waits for as long as that takes.
class setbacks {
public:
  /// A report that puts the write off, while its source's forge does not answer.
  [[nodiscard]] std::optional<report> reason_to_wait(const write_place& at) const;
  [[nodiscard]] report note_failure(const write_place& at, const http::api_error& why);
  void note_success(const write_place& at);

  /// The one that an operator should hear of. What has not happened again for an hour is forgotten.
  [[nodiscard]] std::optional<http::outage_board::trouble> worst();

private:
  struct setback {
    outage_schedule tries{std::chrono::seconds{1}, std::chrono::minutes{1}};
    http::outage_board::trouble shown;
    time_point last;
  };

  /// The time until the next try.
  duration note(const std::string& source, const std::string& repository, std::string cause,
                std::string_view needs);

  /// By source and repository, and with no repository for all of a source.
  std::map<std::pair<std::string, std::string>, setback> known_;
};

}  // namespace headway::worker
