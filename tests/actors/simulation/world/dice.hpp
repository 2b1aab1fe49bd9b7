#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <random>

#include "store/base/time.hpp"

namespace headway::sim {

/// The one source of chance in a run. The standard's distributions differ between libraries, so it
/// uses none. Two throws must not share an expression whose order the compiler may choose.
class dice {
public:
  explicit dice(std::uint64_t seed) : bits_{seed} {}

  [[nodiscard]] std::size_t below(std::size_t bound) { return bits_() % bound; }
  [[nodiscard]] int between(int low, int high) { return low + static_cast<int>(below(high - low + 1)); }
  [[nodiscard]] duration up_to(duration most) { return duration{below(most.count() + 1)}; }

  /// Never true for zero.
  [[nodiscard]] bool one_in(int odds) { return odds > 0 && below(odds) == 0; }

  template <class T>
  [[nodiscard]] T one_of(std::initializer_list<T> choices) {
    return std::data(choices)[below(choices.size())];
  }

  /// The list must not be empty.
  [[nodiscard]] auto& member_of(auto& list) { return list[below(list.size())]; }

private:
  std::mt19937_64 bits_;
};

}  // namespace headway::sim
