#include "store/backend/files.hpp"

#include <system_error>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include "store/backend/backend.hpp"

namespace headway::store {

void fail_on(const std::filesystem::path& path, std::string_view action, int error) {
  throw failure{
      fmt::format("cannot {} {}: {}", action, path.string(), std::generic_category().message(error))};
}

descriptor open_path(const std::filesystem::path& path, int flags) {
  descriptor file{::open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR)};
  if (!file) fail_on(path, "open");
  return file;
}

void sync_path(const std::filesystem::path& path, int flags) {
  if (::fsync(open_path(path, flags).get()) != 0) fail_on(path, "sync");
}

}  // namespace headway::store
