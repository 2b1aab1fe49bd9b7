#include "store/backup/restore.hpp"

#include <algorithm>
#include <utility>

#include "store/check/audit.hpp"
#include "store/format/rows.hpp"
#include "store/meta.hpp"
#include "store/upgrade.hpp"

namespace headway::store {
namespace {

/// As a release would: the attempt is given back, and an artifact that stood by has its turn.
void void_lease(item& x, time_point now) {
  x.state = item_state::pending;
  x.changed_at = now;
  x.attempts = std::max(0, x.attempts - 1);
  // This entry takes the place of the last, the claim's, so that the history stays within its limit.
  if (!x.history.empty()) x.history.pop_back();
  x.history.push_back({now, x.state, cause::expired, x.lease->worker, "a restore voided its lease"});
  x.lease.reset();
  if (x.standby) x.payload = *std::exchange(x.standby, std::nullopt);
}

/// Changes only records. Mending then brings the indexes and counts into line.
void load(const std::filesystem::path& backup, backend& into, const std::function<void(row&)>& change,
          meter& progress) {
  loader rows{into};
  read_backup(
      backup,
      [&](row next) {
        change(next);
        rows.add(std::move(next));
      },
      progress);
  rows.flush();
  upgrade(into);
  mend(into, rows, progress);
  rows.finish();
}

}  // namespace

std::int64_t restore(const std::filesystem::path& backup, backend& into, meter& progress) {
  const time_point now = wall_time();
  std::int64_t voided = 0;
  const auto start_afresh = [&](row& next) {
    if (next.in == table::meta && next.key == sequence_key) {
      next = meta_row(sequence_key, std::max(decode<serial>(next.key, *next.value), serial_beyond_all()));
    } else if (next.in == table::lineages) {
      // Its revision's later generations may have been issued since, so the next claim takes a new one.
      auto lineage = decode<lineage_row>(next.key, *next.value);
      lineage.second.reviewing.reset();
      next.value = encode(next.key, lineage);
    } else if (next.in == table::items) {
      auto x = decode<item>(next.key, *next.value);
      if (!x.lease) return;
      void_lease(x, now);
      next.value = encode(next.key, x);
      ++voided;
    }
  };
  load(backup, into, start_afresh, progress);
  return voided;
}

void rebuild(const std::filesystem::path& backup, backend& into, meter& progress) {
  load(backup, into, [](row&) {}, progress);
}

}  // namespace headway::store
