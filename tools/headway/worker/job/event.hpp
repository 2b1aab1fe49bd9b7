// What a claimed item means to a job.
#pragma once

#include <optional>
#include <string>

#include "http/forges/source.hpp"
#include "http/json/view.hpp"
#include "http/shaping/job.hpp"

namespace headway::worker {

struct job_event {
  /// Nothing for one that only ends other work: a branch's deletion, or a merge group's.
  std::optional<http::occasion> on;
  std::string arguments;  ///< Of a trigger.
  std::string repository;
  std::string repository_id;
  std::optional<std::int64_t> number;
  std::string head;
  std::string base;  ///< A pull request's branch to merge into. GitHub's comment does not tell.
  std::string last_completed_head;
  bool once = false;
};

/// Throws `std::runtime_error` if its payload is not the source's.
[[nodiscard]] job_event read_job_event(const http::source& from, const http::json_view& item);

/// The base of the pull request that a webhook is about.
[[nodiscard]] std::string base_in(const http::source& from, const std::string& event,
                                  std::string_view payload);

}  // namespace headway::worker
