// Stands between the program and the kernel. It logs how to undo each write until that is synced, so that a
// test can cut the power, and it fails calls or runs out of space when told to.
#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <optional>
#include <span>

#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "tests/system/disk/controls.hpp"

namespace headway::test {
namespace {

namespace fs = std::filesystem;

std::string shim_folder() {
  return std::getenv("DISK_SHIM");  // NOLINT(concurrency-mt-unsafe): nothing sets a variable.
}

disk_controls& controls() {
  static disk_controls* const mapped = map_controls(shim_folder());
  return *mapped;
}

std::string link_to(int fd) {
  return "/proc/self/fd/" + std::to_string(fd);
}

std::int64_t size_of(int fd) {
  struct stat status{};
  ::fstat(fd, &status);
  return status.st_size;
}

/// The log of a regular file below the working folder. It is named for the file's path, with % for /.
std::optional<std::string> log_for(int fd) {
  struct stat status{};
  if (::fstat(fd, &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  std::string path = fs::read_symlink(link_to(fd));
  if (!path.starts_with(fs::current_path().string() + '/')) return std::nullopt;
  std::ranges::replace(path, '/', '%');
  return shim_folder() + "/unsynced/" + path;
}

/// Returns how long the log was before.
std::int64_t remember(const std::string& log, int fd, std::int64_t offset, std::int64_t size) {
  const unsynced_write header{offset, size, size_of(fd)};
  std::string record{reinterpret_cast<const char*>(&header), sizeof header};
  record.resize(sizeof header + size);
  // The program's own descriptor may be for writing only. It is never LMDB's lock file, whose locks a
  // close would drop.
  const int in = ::open(link_to(fd).c_str(), O_RDONLY | O_CLOEXEC);
  const int out = ::open(log.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);
  const std::int64_t before = size_of(out);
  if (::pread(in, record.data() + sizeof header, size, offset) < 0 ||
      ::syscall(SYS_write, out, record.data(), record.size()) != std::ssize(record))
    std::abort();
  ::close(in);
  ::close(out);
  return before;
}

void forget(const std::string& log, std::int64_t from) {
  if (::truncate(log.c_str(), from) != 0 && errno != ENOENT) std::abort();
}

void chance_to_die() {
  if (controls().dies_in == 0) return;
  if (--controls().dies_in == 0) ::kill(::getpid(), SIGKILL);
}

bool fails(disk_call call) {
  if (!controls().fails_next.compare_exchange_strong(call, disk_call::none)) return false;
  errno = controls().error;
  return true;
}

/// How far the file can reach, up to `wanted`. Takes that from the room.
std::int64_t grow(int fd, std::int64_t wanted) {
  const std::int64_t size = size_of(fd);
  if (!controls().limited || wanted <= size) return wanted;
  const std::int64_t granted = std::min(wanted - size, controls().room.load());
  controls().room -= granted;
  return size + granted;
}

std::mutex one_call_at_a_time;

ssize_t write_at(const std::string& log, int fd, const void* bytes, std::int64_t size, std::int64_t offset) {
  const std::scoped_lock lock{one_call_at_a_time};
  const bool synced = (::fcntl(fd, F_GETFL) & O_DSYNC) != 0;
  chance_to_die();
  if (fails(synced ? disk_call::synced_write : disk_call::write)) return -1;
  const std::int64_t fits = grow(fd, offset + size) - offset;
  if (fits <= 0 && size > 0) {
    errno = ENOSPC;
    return -1;
  }
  const std::int64_t earlier = remember(log, fd, offset, fits);
  const ssize_t written = ::syscall(SYS_pwrite64, fd, bytes, fits, offset);
  chance_to_die();
  if (synced && !controls().ignores_dsync) forget(log, earlier);
  return written;
}

ssize_t write_parts(int fd, std::span<const iovec> parts) {
  const auto log = log_for(fd);
  if (!log) return ::syscall(SYS_writev, fd, parts.data(), parts.size());
  std::string bytes;
  for (const iovec& each : parts) bytes.append(static_cast<const char*>(each.iov_base), each.iov_len);
  const off_t offset = (::fcntl(fd, F_GETFL) & O_APPEND) != 0 ? size_of(fd) : ::lseek(fd, 0, SEEK_CUR);
  const ssize_t written = write_at(*log, fd, bytes.data(), std::ssize(bytes), offset);
  if (written > 0) ::lseek(fd, offset + written, SEEK_SET);
  return written;
}

int sync_file(long call, int fd) {
  const auto log = log_for(fd);
  if (!log) return static_cast<int>(::syscall(call, fd));
  const std::scoped_lock lock{one_call_at_a_time};
  chance_to_die();
  if (fails(disk_call::sync) || ::syscall(call, fd) != 0) return -1;
  if (!controls().ignores_sync) forget(*log, 0);
  chance_to_die();
  return 0;
}

int allocate(int fd, std::int64_t end) {
  const std::scoped_lock lock{one_call_at_a_time};
  const auto log = log_for(fd);
  if (log) remember(*log, fd, 0, 0);
  // Like ext4, it keeps what it could get.
  const std::int64_t reached = log ? grow(fd, end) : end;
  if (reached > size_of(fd) && ::ftruncate(fd, reached) != 0) return errno;
  return reached == end ? 0 : ENOSPC;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved.
extern "C" {

ssize_t pwrite(int fd, const void* bytes, size_t size, off_t offset) {
  const auto log = log_for(fd);
  return log ? write_at(*log, fd, bytes, static_cast<std::int64_t>(size), offset)
             : ::syscall(SYS_pwrite64, fd, bytes, size, offset);
}

ssize_t write(int fd, const void* bytes, size_t size) {
  const iovec whole{const_cast<void*>(bytes), size};
  return write_parts(fd, {&whole, 1});
}

ssize_t writev(int fd, const iovec* parts, int count) {
  return write_parts(fd, {parts, static_cast<std::size_t>(count)});
}

int fsync(int fd) {
  return sync_file(SYS_fsync, fd);
}

int fdatasync(int fd) {
  return sync_file(SYS_fdatasync, fd);
}

int posix_fallocate(int fd, off_t offset, off_t size) {
  return allocate(fd, offset + size);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace headway::test
