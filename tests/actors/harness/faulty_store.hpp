#pragma once

#include <functional>
#include <memory>
#include <span>

#include "store/backend/backend.hpp"

namespace headway::test {

enum class write_fate {
  synced,
  refused,
  failed_unwritten,  ///< The caller cannot tell this from the next.
  failed_written,
};

/// What goes wrong with a store. By default nothing does.
struct store_faults {
  std::function<write_fate(std::span<const store::row>)> write = [](auto) { return write_fate::synced; };
  std::function<bool()> read_fails = [] { return false; };
  std::function<bool()> full = [] { return false; };  ///< For new work only.
};

/// One server's way to a store.
class faulty_store final : public store::backend {
public:
  /// Both must outlive it, or the call of `sever`.
  faulty_store(store::backend& disk, const store_faults& faults) : disk_{&disk}, faults_{faults} {}

  /// Makes everything fail from now on, as it does for a process that has been killed.
  void sever() { disk_ = nullptr; }

  std::unique_ptr<store::snapshot> read() override {
    store::backend& from = disk();
    if (faults_.read_fails()) throw store::failure{"the read failed"};
    return from.read();
  }

  store::usage space() override { return disk().space(); }
  bool has_room_for(std::size_t bytes, std::size_t promised) override {
    return disk().has_room_for(bytes, promised) && !faults_.full();
  }

  bool write(std::span<const store::row> rows) override {
    store::backend& to = disk();
    const write_fate fate = faults_.write(rows);
    if (fate == write_fate::refused) return false;
    const bool written = fate != write_fate::failed_unwritten && to.write(rows);
    if (fate != write_fate::synced) throw store::failure{"the sync failed"};
    return written;
  }

private:
  store::backend& disk() {
    if (!disk_) throw store::failure{"the server has been killed"};
    return *disk_;
  }

  store::backend* disk_;
  const store_faults& faults_;
};

}  // namespace headway::test
