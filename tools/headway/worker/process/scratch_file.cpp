#include "tools/headway/worker/process/scratch_file.hpp"

#include <cstdlib>
#include <string>

#include <fcntl.h>
#include <fmt/core.h>

#include "tools/headway/worker/process/process.hpp"

namespace headway::worker {

scratch_file::scratch_file(std::string_view variable) {
  std::string name = std::filesystem::temp_directory_path() / "headway-results-XXXXXX";
  const std::string failure = fmt::format("cannot make the file for {}", variable);
  const descriptor made = opened(mkostemp(name.data(), O_CLOEXEC), failure.c_str());
  path_ = name;
}

scratch_file::~scratch_file() {
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
}

}  // namespace headway::worker
