#pragma once

#include <cstdint>
#include <random>

#include "tests/support/program.hpp"
#include "tests/support/temp_folder.hpp"
#include "tests/system/disk/controls.hpp"

namespace headway::test {

/// The disk under a program that is started with `variables()`.
class disk {
public:
  disk();
  ~disk();
  disk(const disk&) = delete;
  disk& operator=(const disk&) = delete;

  [[nodiscard]] worker::environment variables() const;
  disk_controls& controls() { return *controls_; }

  void fail_next(disk_call call, int error);
  void leave_room(std::int64_t bytes);

  /// Once the program is dead: undoes each sector of each unsynced write with that probability, and
  /// returns how many it undid. At 1, files also lose the length that they had gained.
  int cut_power(double loss, std::mt19937& luck);

private:
  temp_folder folder_;
  disk_controls* controls_ = nullptr;
};

}  // namespace headway::test
