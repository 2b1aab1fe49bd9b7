// What a lineage may ask about a source's items.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "actors/reply.hpp"
#include "store/model/item.hpp"

namespace headway {

/// A pull request as the forge's API has it.
struct live_pull {
  std::string head;  ///< Empty unless it is open.
  std::optional<time_point> updated;
};

/// Each must return at once, and answer within seconds, since a claim waits. A refusal says that the forge
/// has not answered. Any may be missing.
struct forge_lookup {
  /// For `verify_head`.
  std::function<void(const item& about, reply<live_pull> answer)> head;
  /// Nothing if the forge does not say.
  std::function<void(const item& about, reply<std::optional<pull_code>> answer)> code;
  std::function<void(const item& about, const account& who, reply<bool> answer)> is_writer;
};

}  // namespace headway
