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

  void note(const rules::head_check& checked) {
    std::visit(
        [&](auto& each) {
          if constexpr (requires { each.checked; }) each.checked = checked;
        },
        asked);
  }

  /// For a visit.
  void note(const rules::finding& found) {
    std::vector<rules::finding>& findings = std::get<rules::claim>(asked).findings;
    std::erase_if(findings,
                  [&](const rules::finding& each) { return each.asked.about->id != found.asked.about->id; });
    findings.push_back(found);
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
  bool outdates = false;  ///< The lineage loads itself again first.
};

}  // namespace headway::actors
