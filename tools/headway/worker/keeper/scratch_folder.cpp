#include "tools/headway/worker/keeper/scratch_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include "store/base/system.hpp"
#include "store/base/text.hpp"

namespace headway::worker {
namespace {

constexpr std::string_view scratch_prefix = "headway-run-";
constexpr std::size_t scratch_id_bytes = 8;
constexpr const char* scratch_name = "result";

std::filesystem::path temporary_folder() {
  return std::filesystem::absolute(environment_variable("TMPDIR").value_or("/tmp"));
}

void remove_folder(const std::filesystem::path& path) {
  std::error_code left_for_a_sweep;
  std::filesystem::remove_all(path, left_for_a_sweep);
}

}  // namespace

scratch_folder::scratch_folder() try
    : folder_{temporary_folder() / fmt::format("{}{}", scratch_prefix, random_hex(scratch_id_bytes))} {
  std::ignore =
      opened(openat(folder_.lock(), scratch_name, O_CREAT | O_EXCL | O_CLOEXEC, 0600), scratch_name);
} catch (const std::system_error& cause) {
  throw_errno(fmt::format("cannot make a file in {} (TMPDIR)", temporary_folder().native()),
              cause.code().value());
}

scratch_folder::~scratch_folder() {
  remove_folder(path());
}

std::filesystem::path scratch_folder::file() const {
  return path() / scratch_name;
}

std::pair<file_state, std::string> scratch_folder::read(std::size_t max_size) const {
  // This way of opening it waits for no pipe's writer, and wakes no device.
  const descriptor found{openat(folder_.lock(), scratch_name, O_PATH | O_NOFOLLOW | O_CLOEXEC)};
  struct stat facts{};
  if (!found || fstat(found.get(), &facts) < 0)
    return {file_state::missing, std::generic_category().message(errno)};
  if (S_ISLNK(facts.st_mode) || (S_ISREG(facts.st_mode) && facts.st_nlink > 1))
    return {file_state::refused, "it is a link; write to the file, or move another over it"};
  if (!S_ISREG(facts.st_mode)) return {file_state::refused, "it is not a regular file"};
  if (std::cmp_greater(facts.st_size, max_size))
    return {file_state::refused, "it is over " + format_size(max_size)};
  if (facts.st_size == 0) return {file_state::read, ""};
  auto text = read_text(fmt::format("/proc/self/fd/{}", found.get()), max_size);
  if (!text) return {file_state::refused, text.error()};
  return {file_state::read, *std::move(text)};
}

void scratch_folder::sweep() {
  std::error_code unreadable;
  for (std::filesystem::directory_iterator entry{temporary_folder(), unreadable}; entry != end(entry);
       entry.increment(unreadable)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with(scratch_prefix) || name.size() != scratch_prefix.size() + 2 * scratch_id_bytes)
      continue;
    if (const auto left = held_folder::if_unused(entry->path())) remove_folder(left->path());
  }
}

}  // namespace headway::worker
