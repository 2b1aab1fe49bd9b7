#pragma once

#include <atomic>

#include "store/model/ids.hpp"

namespace headway::store {

/// Hands out serials to any thread. Each commit records how far it has got, so a serial that was
/// stored is never drawn again.
class sequence {
public:
  explicit sequence(serial last) : last_{last} {}

  /// The first of `count` new serials in a row.
  [[nodiscard]] serial draw(serial count = 1) { return last_.fetch_add(count) + 1; }
  [[nodiscard]] serial last() const { return last_.load(); }

private:
  std::atomic<serial> last_;
};

}  // namespace headway::store
