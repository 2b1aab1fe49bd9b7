#pragma once

#include <compare>
#include <cstddef>
#include <functional>

namespace headway {

/// A `T` that cannot be mistaken for another: a key is no lane name, and a body is no item.
template <class T, class Tag>
struct named {
  T value{};

  friend auto operator<=>(const named&, const named&) = default;
};

}  // namespace headway

template <class T, class Tag>
struct std::hash<headway::named<T, Tag>> {
  std::size_t operator()(const headway::named<T, Tag>& x) const noexcept { return std::hash<T>{}(x.value); }
};
