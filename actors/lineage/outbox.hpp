#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "actors/lineage/job.hpp"
#include "actors/runtime/context.hpp"

namespace headway::actors {

/// What a lineage actor has to send. It tells the supervisor and the lane before it answers anybody, so
/// that whatever is asked next finds them up to date.
class outbox {
public:
  outbox(lineage_actor::pointer self, const context& shared, const lane_entry& lane, const lineage_key& key);

  void state_changed() { has_news_ = true; }

  /// Of the visit at hand, whose claim is told.
  void note_untrusted(item_ptr skipped) { untrusted_.push_back(std::move(skipped)); }

  /// Notes that a job is over, and keeps its answer for `flush`. A visit's answer is a decline.
  void answer(const job& done, result<rules::answer> decided);

  /// Notes that a job is over here, and that another actor will answer it.
  void dismiss(const job& done);

  /// Has the supervisor told about the leases next time, even if they are the same.
  void repeat_leases() { told_supervisor_.reset(); }

  /// The news lists every leased item, and an import can bring thousands. Then it is not worth sending after
  /// each of a row of reports.
  [[nodiscard]] bool should_gather() const {
    return leased_ > max_batch_items && answers_.size() < leased_ / 4 && !declined_;
  }

  /// Sends all that is new. `state` is as committed, or nothing while it has to be loaded.
  void flush(const std::optional<rules::lineage>& state, bool idle);

private:
  lineage_actor::pointer self_;
  const context& shared_;
  const lane_entry& lane_;
  const lineage_key& key_;

  bool has_news_ = false;
  std::uint64_t handled_ = 0;
  std::size_t leased_ = 0;  ///< As of the last news.
  std::optional<msg::decline> declined_;
  std::string needs_lock_;
  std::vector<item_ptr> untrusted_;
  std::optional<std::vector<msg::leased_item>> told_supervisor_{std::in_place};
  std::vector<std::pair<reply<rules::answer>, result<rules::answer>>> answers_;
};

/// A lineage's leased items, as the supervisor needs to know them.
[[nodiscard]] msg::holding holding_of(const rules::lineage& state);

}  // namespace headway::actors
