#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace headway::cli {

/// Says on standard error how far a long task has got: on a terminal in one line that is rewritten and
/// finally erased, elsewhere in a line every few seconds. A task that ends quickly prints nothing.
class progress {
public:
  /// Shows as `importing rows: 1200 of 5000 (24%), about 3s left`, or without a total as a count.
  explicit progress(std::string label, std::optional<std::int64_t> total = {});
  ~progress();
  progress(const progress&) = delete;
  progress& operator=(const progress&) = delete;

  /// Cheap enough to call for every row.
  void advance(std::int64_t count = 1);

private:
  using clock = std::chrono::steady_clock;

  clock::duration period() const;

  std::string label_;
  std::optional<std::int64_t> total_;
  std::int64_t done_ = 0;
  bool on_terminal_;
  bool shown_ = false;
  clock::time_point started_ = clock::now();
  clock::time_point last_shown_ = started_;
};

}  // namespace headway::cli
