// What one lane owes another. It is stored with the decision that owes it, and erased with the decision
// that takes it in, so it arrives exactly once whatever dies in between.
#pragma once

#include <compare>
#include <optional>
#include <string>

#include "store/model/item.hpp"

namespace headway {

struct handover_id {
  item_id about;
  serial stamp = 0;  ///< Of the decision that made it.
  lane_name to;  ///< A restore knows no settings, so it gives the item's own lane for the one that takes its
                 ///< notices.

  friend auto operator<=>(const handover_id&, const handover_id&) = default;
};

/// A review's result, on its way from a report to a publication lane.
struct carried_result {
  std::string repository;
  std::int64_t number = 0;
  std::string subject;
  std::string payload;
};

struct handover {
  handover_id id;
  std::optional<carried_result> result;  ///< Without one, it is a notice of the item's state.
  item about;                            ///< As the decision left it.
};

}  // namespace headway
