// What the finders of commands and of pushes share, for one repository in one pass.
#pragma once

#include <string>
#include <vector>

#include "http/forges/forge_api.hpp"
#include "http/forges/forge_feed.hpp"
#include "http/recovery/pacing.hpp"
#include "http/recovery/queue_access.hpp"
#include "http/shaping/job.hpp"

namespace headway::http {

struct poll_context {
  const source& from;
  forge_api& forge;
  queue_access& queue;
  pacing& pace;
  std::string repository;
  time_point now;
  std::stop_token stop;
  std::int64_t enqueued = 0;

  [[nodiscard]] const forge_feed& feed() const;
  /// Those of the source that take the repository.
  [[nodiscard]] std::vector<const job_shaping*> jobs() const;

  /// The path follows the repository's own.
  task<api_result<response>> get(std::string path, page_query asked);

  /// What the jobs make of a webhook, but for those that ignore it.
  [[nodiscard]] std::vector<delivery> for_jobs(webhook told) const;
  /// `what` is for the log.
  task<api_result<void>> enqueue(std::vector<delivery> made, std::string what);

  /// What a finder has stored under a name of its choice. Empty if there is nothing.
  task<api_result<std::string>> recall(std::string name) const;
  task<api_result<void>> remember(std::string name, std::string text) const;
};

[[nodiscard]] timestamp timestamp_of(time_point time);

}  // namespace headway::http
