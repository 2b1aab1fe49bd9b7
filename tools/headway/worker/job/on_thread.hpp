#pragma once

#include <functional>

#include "http/base/task.hpp"

namespace headway::worker {

/// Does what blocks on a thread of its own, and passes on what that throws.
[[nodiscard]] http::task<> on_own_thread(const std::function<void()>& work);

}  // namespace headway::worker
