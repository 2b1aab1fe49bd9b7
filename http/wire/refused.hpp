#pragma once

#include <exception>
#include <string>
#include <utility>

#include "store/model/refusal.hpp"

namespace headway::http {

/// Functions return a `result`. Whatever answers a request unwraps it with `must`, and so refuses by
/// throwing this. `respond` turns it into a problem document.
struct refused : std::exception {
  explicit refused(refusal cause) : why{std::move(cause)} {}
  refused(refusal_code code, std::string detail) : why{code, std::move(detail)} {}

  const char* what() const noexcept override { return why.detail.c_str(); }

  refusal why;
};

/// The value. Throws `refused`.
template <class T>
T must(result<T> maybe) {
  if (!maybe) throw refused{std::move(maybe.error())};
  if constexpr (!std::is_void_v<T>) return std::move(*maybe);
}

}  // namespace headway::http
