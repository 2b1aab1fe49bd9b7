#pragma once

namespace headway {

/// One visitor out of several lambdas.
template <class... Cases>
struct overloaded : Cases... {
  using Cases::operator()...;
};

}  // namespace headway
