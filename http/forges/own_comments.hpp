// How Headway knows the comments that it has written: by a hidden marker at their start, and by their author.
#pragma once

#include <string>
#include <string_view>

#include "store/base/latest.hpp"

namespace headway::http {

inline constexpr std::string_view marker_start = "<!-- headway:";

/// The account that a source's credentials write as. It is empty until the first comment after a start or a
/// reload, and then the marker alone counts for a webhook: one that is wrongly ignored has asked for it.
using own_account = latest<std::string>;

}  // namespace headway::http
