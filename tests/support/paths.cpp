#include "tests/support/paths.hpp"

namespace headway::test {

std::string in_source(std::string_view path) {
  return HEADWAY_SOURCE_DIR "/" + std::string{path};
}

std::string in_build(std::string_view path) {
  return HEADWAY_BINARY_DIR "/" + std::string{path};
}

}  // namespace headway::test
