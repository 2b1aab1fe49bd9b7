#pragma once

#include <optional>
#include <variant>

#include "actors/runtime/protocol.hpp"

namespace headway::actors {

/// A command in a lineage's queue. What the lineage finds out for it is noted in the command.
struct job {
  /// Null unless it is a claim's visit.
  [[nodiscard]] const rules::claim* visit() const { return std::get_if<rules::claim>(&asked); }

  /// Whether it is a visit that must supersede nothing.
  [[nodiscard]] bool fails_open() const { return visit() && visit()->checked && visit()->checked->failed; }

  void set_checked(const rules::head_check& checked) {
    std::visit(
        [&](auto& each) {
          if constexpr (requires { each.checked; }) each.checked = checked;
        },
        asked);
  }

  void set_known(const std::optional<store::delivery_record>& known) {
    std::visit(
        [&](auto& each) {
          if constexpr (requires { each.known; }) each.known = known;
        },
        asked);
  }

  rules::command asked;
  reply<rules::answer> answer;
  std::optional<lineage_key> sent_to;  ///< Of a redelivery that another lineage has passed on.
  bool from_lane = true;               ///< The lane waits to hear that it is over.
  std::optional<handover_id> settles;
  bool outdates = false;
};

}  // namespace headway::actors
