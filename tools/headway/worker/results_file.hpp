#pragma once

#include <filesystem>

#include "tools/headway/worker/runner.hpp"

namespace headway::worker {

/// The file in which a command may report on single items, in JSON Lines:
/// `{"id": "12", "outcome": "retry", "error": "rate limited", "retry_in_ms": 60000}`.
/// It is private to the user, and is removed when this goes.
class results_file {
public:
  static constexpr std::size_t max_size = std::size_t{4} << 20U;

  results_file();
  ~results_file();
  results_file(const results_file&) = delete;
  results_file& operator=(const results_file&) = delete;

  const std::filesystem::path& path() const { return path_; }

  struct contents {
    reports said;       ///< For each item of the job, its last line.
    std::string fault;  ///< What is wrong with the first bad line, if any. The good ones still count.
  };
  [[nodiscard]] contents read(const job& work) const;

private:
  std::filesystem::path path_;
};

}  // namespace headway::worker
