#include "store/postgres/election/leadership.hpp"

#include <ctime>

namespace headway::store::postgres {

std::chrono::nanoseconds uptime() {
  timespec now{};
  ::clock_gettime(CLOCK_BOOTTIME, &now);
  return std::chrono::seconds{now.tv_sec} + std::chrono::nanoseconds{now.tv_nsec};
}

}  // namespace headway::store::postgres
