#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "store/backend/backend.hpp"

namespace headway::sim {

/// A store for one thread that is never full and never syncs. Its snapshots are no copies, so none
/// may be open during a write.
class memory_store final : public store::backend {
public:
  using tables = per<store::table, std::map<std::string, std::string>>;

  std::unique_ptr<store::snapshot> read() override;
  store::usage space() override { return {}; }
  bool has_room_for(std::size_t, std::size_t) override { return true; }
  bool write(std::span<const store::row> rows) override;

  /// Of all that has ever been written, in its order.
  [[nodiscard]] std::size_t digest() const { return digest_; }

private:
  std::shared_ptr<tables> tables_ = std::make_shared<tables>();
  std::size_t digest_ = 0;
};

}  // namespace headway::sim
