#pragma once

#include <algorithm>
#include <chrono>
#include <thread>

#include "store/meter.hpp"

namespace headway::maintenance {

/// Has the work that reports to it rest for as long as it has worked, every few milliseconds. A server beside
/// it then gets its turn on the cores and the disk.
class half_pace final : public store::meter {
public:
  explicit half_pace(store::meter& shown) : shown_{shown} {}

  void begin(std::string_view what, std::optional<std::int64_t> total) override { shown_.begin(what, total); }

  void advance(std::int64_t count) override {
    shown_.advance(count);
    const clock::duration worked = clock::now() - resumed_;
    if (worked < stint) return;
    std::this_thread::sleep_for(std::min(worked, max_rest));
    resumed_ = clock::now();
  }

private:
  using clock = std::chrono::steady_clock;

  static constexpr clock::duration stint = std::chrono::milliseconds{3};
  /// A longer stint was a stall.
  static constexpr clock::duration max_rest = std::chrono::milliseconds{100};

  store::meter& shown_;
  clock::time_point resumed_ = clock::now();
};

}  // namespace headway::maintenance
