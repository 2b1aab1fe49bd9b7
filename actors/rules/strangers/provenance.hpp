// An item from formats 1 and 2 does not know whether it is a stranger's, so its payload is read again.
#pragma once

#include <optional>

#include "store/model/item.hpp"

namespace headway::rules {

[[nodiscard]] bool lacks_provenance(const item& x);

/// `read` is what its source makes of its payload today. Without that, nothing shows whether its pull request
/// is from a fork.
[[nodiscard]] item with_provenance(item x, const std::optional<item_facts>& read);

}  // namespace headway::rules
