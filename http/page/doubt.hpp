// A write that got no answer may still reach the forge, even after a later one. So for a while nothing that
// is written for its key counts as final. The items' histories say when, so a restart forgets none of it.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "store/model/item.hpp"

namespace headway::http {

/// How the error of such a write ends.
inline constexpr std::string_view may_still_arrive = "; the write may still arrive";
inline constexpr duration longest_doubt = std::chrono::seconds{30};

struct doubt {
  time_point until;
  bool own_only = false;  ///< It is about the item's one earlier attempt, so seeing that write ends it.
};

/// From the latest items of a key, for the one that is about to be written.
[[nodiscard]] std::optional<doubt> doubt_about(const item& leased, std::span<const item_ptr> of_its_key,
                                               time_point now);

}  // namespace headway::http
