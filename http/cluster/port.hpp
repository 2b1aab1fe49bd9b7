#pragma once

#include "store/base/enums.hpp"

namespace headway::http {

/// Where a request first came in.
BOOST_DEFINE_ENUM_CLASS(port, hooks, api)

}  // namespace headway::http
