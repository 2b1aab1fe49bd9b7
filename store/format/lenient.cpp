#include "store/format/lenient.hpp"

#include "store/base/log.hpp"
#include "store/base/throttle.hpp"

namespace headway::store {

void report_damage(std::string_view what) {
  static throttle log;
  if (log.allows()) spdlog::error("{}; run headway check", what);
}

}  // namespace headway::store
