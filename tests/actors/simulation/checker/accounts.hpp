#pragma once

#include <cstdint>
#include <map>

#include "actors/rules/core/commands.hpp"
#include "store/model/refusal.hpp"
#include "tests/actors/simulation/checker/findings.hpp"

namespace headway::sim {

using lane_records = std::map<lane_name, lane_record>;

/// Keeps the lanes' totals a second time, from what became of items and what senders were told.
class accounts {
public:
  /// `before` is null for a new item.
  void changed(const item* before, const item& after);
  void moved_in(const item& x);

  void sent() { ++in_doubt_; }
  void answered(const result<rules::answer>& answer);

  void check(findings& out, const lane_records& stored) const;

  /// Starts again from what the store has, after a commit that nobody was told about.
  void carry_over(const lane_records& stored);

private:
  std::map<lane_name, per<total, std::int64_t>> counted_;

  /// Deliveries without a clear answer. Each may have raised a total that no item shows.
  std::int64_t in_doubt_ = 0;
};

}  // namespace headway::sim
