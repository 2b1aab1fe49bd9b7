#include "tests/support/temp_folder.hpp"

#include "store/base/text.hpp"

namespace headway::test {

temp_folder::temp_folder() : path_{std::filesystem::temp_directory_path() / ("headway-" + random_hex(8))} {
  std::filesystem::create_directory(path_);
}

temp_folder::~temp_folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace headway::test
