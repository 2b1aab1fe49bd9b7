#include "tools/headway/worker/process/stdio.hpp"

#include <array>
#include <filesystem>
#include <system_error>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace headway::worker {

void throw_errno(const std::string& what, int number) {
  throw std::system_error{number, std::generic_category(), what};
}

descriptor opened(int number, const char* what) {
  if (number < 0) throw_errno(what);
  return descriptor{number};
}

memory_file::memory_file(std::string_view bytes, const char* label)
    : file_{opened(memfd_create(label, MFD_CLOEXEC), "cannot make a file in memory")} {
  for (std::size_t done = 0; done < bytes.size();) {
    const std::string_view rest = bytes.substr(done);
    const ssize_t count = pwrite(get(), rest.data(), rest.size(), static_cast<off_t>(done));
    if (count < 0) throw_errno("cannot write a file in memory");
    done += static_cast<std::size_t>(count);
  }
  // Processes that share it as their output must not write over each other.
  fcntl(get(), F_SETFL, O_APPEND);
}

std::string contents_of(int file) {
  std::string out;
  std::array<char, 16384> chunk{};
  while (const ssize_t count = pread(file, chunk.data(), chunk.size(), static_cast<off_t>(out.size()))) {
    if (count < 0) throw_errno("cannot read a file in memory");
    out.append(chunk.data(), static_cast<std::size_t>(count));
  }
  return out;
}

bool reads_payload() {
  std::error_code unreadable;
  return std::filesystem::read_symlink("/proc/self/fd/0", unreadable)
      .native()
      .starts_with(std::string{"/memfd:"} + payload_label);
}

}  // namespace headway::worker
