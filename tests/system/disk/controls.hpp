// What a test and the preloaded shim share, in the folder that `DISK_SHIM` names: a file `controls`, which
// both map, and in `unsynced/` a log for each file that the program writes below its working folder.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace headway::test {

/// LMDB writes its meta page through a second descriptor, opened with `O_DSYNC`: a `synced_write`.
enum class disk_call { none, write, synced_write, sync };

/// All zero is a healthy disk.
struct disk_controls {
  std::atomic<int> dies_in;  ///< Counts down before and after each call, and kills the process at zero.
  std::atomic<disk_call> fails_next;  ///< Once, and with `error`.
  std::atomic<int> error;
  std::atomic<bool> limited;  ///< Then files can grow by only `room`.
  std::atomic<std::int64_t> room;
  std::atomic<bool> ignores_sync;
  std::atomic<bool> ignores_dsync;
};

/// In a log, each is followed by the `size` bytes that a write has replaced.
struct unsynced_write {
  std::int64_t offset = 0;
  std::int64_t size = 0;
  std::int64_t file_size = 0;  ///< Before it.
};

/// Null if that fails.
inline disk_controls* map_controls(const std::string& folder) {
  const int file = ::open((folder + "/controls").c_str(), O_RDWR | O_CLOEXEC);
  void* shared = ::mmap(nullptr, sizeof(disk_controls), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  ::close(file);
  return shared == MAP_FAILED ? nullptr : static_cast<disk_controls*>(shared);
}

}  // namespace headway::test
