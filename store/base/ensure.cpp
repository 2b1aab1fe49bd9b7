#include "store/base/ensure.hpp"

#include <cstdio>
#include <cstdlib>

#include <fmt/core.h>

namespace headway {

void abort_on_bug(std::string_view invariant, std::source_location where) {
  fmt::print(stderr, "headway: bug at {}:{}: expected that {}\n", where.file_name(), where.line(), invariant);
  std::abort();
}

}  // namespace headway
