#include "store/format/lenient.hpp"

#include <atomic>
#include <chrono>

#include <spdlog/spdlog.h>

namespace headway::store {

void report_damage(std::string_view what) {
  using clock = std::chrono::steady_clock;
  static std::atomic quiet_until{clock::time_point::min()};
  const auto now = clock::now();
  if (now < quiet_until.load()) return;
  quiet_until = now + std::chrono::minutes{1};
  spdlog::error("{}; run headway check", what);
}

}  // namespace headway::store
