#include "tests/system/durability/disk.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <ranges>

#include "tests/support/paths.hpp"

namespace headway::test {
namespace {

constexpr std::int64_t sector_size = 512;

struct undo {
  unsynced_write where;
  std::string_view bytes;
};

/// A record that a kill cut short belongs to a write that never began.
std::vector<undo> undos_in(std::string_view log) {
  std::vector<undo> undos;
  for (unsynced_write next; log.size() >= sizeof next; log.remove_prefix(sizeof next + next.size)) {
    std::memcpy(&next, log.data(), sizeof next);
    if (log.size() < sizeof next + next.size) break;
    undos.push_back({next, log.substr(sizeof next, next.size)});
  }
  return undos;
}

int undo_writes(const std::filesystem::path& path, const std::vector<undo>& undos, double loss,
                std::mt19937& luck) {
  int undone = 0;
  std::fstream file{path, std::ios::in | std::ios::out | std::ios::binary};
  for (const auto& [where, bytes] : std::views::reverse(undos))
    for (std::int64_t done = 0, size = 0; done < where.size; done += size) {
      size = std::min(where.size - done, sector_size - (where.offset + done) % sector_size);
      if (!std::bernoulli_distribution{loss}(luck)) continue;
      file.seekp(where.offset + done).write(bytes.data() + done, size);
      ++undone;
    }
  if (!file.flush()) throw std::runtime_error{"cannot write " + path.string()};
  if (loss == 1) std::filesystem::resize_file(path, undos.front().where.file_size);
  return undone;
}

}  // namespace

disk::disk() {
  std::filesystem::create_directory(folder_.path() / "unsynced");
  write_file(folder_.path() / "controls", std::string(sizeof(disk_controls), '\0'));
  controls_ = map_controls(folder_.path());
  if (!controls_) throw std::runtime_error{"cannot map the disk's controls"};
}

disk::~disk() {
  ::munmap(controls_, sizeof(disk_controls));
}

worker::environment disk::variables() const {
  return {{"LD_PRELOAD", in_build("libdisk_shim.so")}, {"DISK_SHIM", folder_.path()}};
}

void disk::fail_next(disk_call call, int error) {
  controls_->error = error;
  controls_->fails_next = call;
}

void disk::leave_room(std::int64_t bytes) {
  controls_->room = bytes;
  controls_->limited = true;
}

int disk::cut_power(double loss, std::mt19937& luck) {
  int undone = 0;
  for (const auto& log : std::filesystem::directory_iterator{folder_.path() / "unsynced"}) {
    std::string path = log.path().filename();
    std::ranges::replace(path, '%', '/');
    const std::string records = read_file(log);
    if (const auto undos = undos_in(records); !undos.empty() && std::filesystem::exists(path))
      undone += undo_writes(path, undos, loss, luck);
    std::filesystem::resize_file(log, 0);
  }
  return undone;
}

}  // namespace headway::test
