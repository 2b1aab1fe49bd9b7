#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tests/actors/simulation/checker/findings.hpp"
#include "tests/actors/simulation/checker/model.hpp"

namespace headway::sim {

/// Holds what is handed out against the limits of its group and its lane.
class limit_watch {
public:
  using lineage_list = std::vector<const lineage_model*>;

  /// `lane` has the lineages of the item's lane, as they were just before. `now` is on the steady clock.
  void handed_out(findings& out, const lineage_list& lane, const item& leased, duration now);

  void clock_was_set() { steady_ = false; }

  /// Whether a lineage's group and its lane are surely at no limit.
  [[nodiscard]] static bool is_free(const lineage_list& lane, const lineage_model& lineage,
                                    const std::string& group);

private:
  using scope = std::pair<lane_name, std::optional<std::string>>;

  std::map<scope, std::int64_t> claims_;
  bool steady_ = true;
};

}  // namespace headway::sim
