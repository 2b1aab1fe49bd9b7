#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "store/base/time.hpp"
#include "store/model/ids.hpp"

namespace headway {

/// The trace of a webhook that a lane did not take, so that somebody can learn why it did not run.
struct ignored_webhook {
  std::int64_t order = 0;  ///< Rises from one to the next.
  time_point at;
  lane_name lane;
  lineage_key key;    ///< The one that it would have had, if any.
  std::string by;     ///< As in `the rule "no drafts"`.
  bool push = false;  ///< It moved a head, or would have been weighed against pushes.

  std::string source;
  std::string delivery_id;
  std::string event;
  std::string action;
  std::string repository;
  std::optional<std::int64_t> number;
  std::string head;
};

}  // namespace headway
