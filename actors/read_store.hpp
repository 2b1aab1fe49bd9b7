#pragma once

#include <type_traits>

#include "store/model/refusal.hpp"
#include "store/view.hpp"

namespace headway {

/// Runs `look` on a snapshot, on this thread, and turns the store's errors into refusals.
template <class Look>
[[nodiscard]] auto read_store(store::backend& from, const Look& look)
    -> result<std::invoke_result_t<Look, store::view&>> {
  try {
    store::view stored{from};
    if constexpr (std::is_void_v<std::invoke_result_t<Look, store::view&>>) {
      look(stored);
      return {};
    } else {
      return look(stored);
    }
  } catch (const store::failure& cause) {
    return refuse(refusal_code::unavailable, cause.what());
  } catch (const store::damaged& cause) {
    return refuse(refusal_code::damaged, cause.what());
  }
}

}  // namespace headway
