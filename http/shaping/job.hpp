// Which events a job's lane takes. The configuration makes this of `[jobs.NAME]`.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "http/shaping/event_rule.hpp"

namespace headway::http {

/// Why a job runs, on any forge.
BOOST_DEFINE_ENUM_CLASS(occasion, pull_request, close, push, comment)

/// With which a writer allows a fork's head.
inline constexpr std::string_view allowing_word = "/ok";

struct job_shaping {
  std::map<std::string, std::vector<pattern>> repositories;  ///< By source.
  std::set<occasion> on;                                     ///< Never `comment`, which `trigger` decides.
  std::vector<pattern> branches;                             ///< None for the default branch.
  std::vector<std::string> written_branches;
  std::string trigger;  ///< In lower case. Empty if it has none.
  event_rule rule;      ///< Has its `when` and `unless`, and sets its `lock` and `once`.

  [[nodiscard]] bool takes(const std::string& source, std::string_view repository) const;
  /// Also if it takes the name that the forge was asked for, and the owner is the same. Another owner has
  /// other writers.
  [[nodiscard]] bool takes(const std::string& source, std::string_view repository,
                           std::string_view asked_as) const;
  [[nodiscard]] bool takes_branch(std::string_view branch, std::string_view default_branch) const;
  /// Whether a pull request can have work in its lane.
  [[nodiscard]] bool is_for_pull_requests() const {
    return on.contains(occasion::pull_request) || on.contains(occasion::close) || !trigger.empty();
  }
};

/// How a comment begins: its first word, in lower case, and the rest of that line.
struct comment_call {
  std::string word;
  std::string arguments;
};

[[nodiscard]] comment_call call_in(std::string_view comment);

}  // namespace headway::http
