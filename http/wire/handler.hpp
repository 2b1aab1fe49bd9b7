#pragma once

#include <functional>

#include "http/base/task.hpp"
#include "http/wire/message.hpp"

namespace headway::http {

/// Whatever answers requests: the routes behind a server, or a client of a server elsewhere.
using handler = std::function<task<response>(request)>;

}  // namespace headway::http
