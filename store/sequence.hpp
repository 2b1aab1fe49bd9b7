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

  /// Another producer has used this revision. Later serials are greater, unless it is one of those so large
  /// that they would come near the end of what JSON's numbers hold.
  void pass(std::int64_t revision) {
    constexpr std::int64_t too_large = 1'000'000'000'000'000;
    if (revision >= too_large) return;
    for (serial seen = last(); seen < revision;)
      if (last_.compare_exchange_weak(seen, revision)) return;
  }

  [[nodiscard]] serial last() const { return last_.load(); }

private:
  std::atomic<serial> last_;
};

}  // namespace headway::store
