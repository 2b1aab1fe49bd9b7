#include "store/backup/restore.hpp"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "store/base/bounded.hpp"
#include "store/check/audit.hpp"
#include "store/format/rows.hpp"
#include "store/meta.hpp"
#include "store/model/policy.hpp"
#include "store/upgrade.hpp"

namespace headway::store {
namespace {

/// As a release would: the attempt is given back, an artifact that stood by has its turn, and a run that was
/// cancelled fails.
void void_lease(item& x, time_point now) {
  const bool cancelled = x.cancelled();
  x.state = cancelled ? item_state::failed : item_state::pending;
  x.changed_at = now;
  if (cancelled) {
    x.forced = false;
    if (x.error.empty()) x.error = cancelled_error;
  } else {
    x.attempts = std::max(0, x.attempts - 1);
  }
  // This entry takes the place of the last, which is about the lease, so that the history stays within its
  // limit.
  if (!x.history.empty()) x.history.pop_back();
  x.history.push_back({now, x.state, cancelled ? cause::cancelled : cause::expired, x.lease->worker,
                       "a restore voided its lease"});
  x.lease.reset();
  x.ending = lease_ending::none;
  if (x.standby) x.payload = *std::exchange(x.standby, std::nullopt);
}

/// It may have run since the backup, whatever its state was then.
void park_once(item& x, time_point now) {
  x.state = item_state::parked;
  x.changed_at = now;
  x.not_before.reset();
  x.inherited_place.reset();
  append_within(max_history, x.history, {now, x.state, cause::restored});
}

/// Builds a store from a backup's records. `finish` then brings the indexes and counts into line.
class reloading {
public:
  reloading(const std::filesystem::path& backup, backend& into, const std::function<void(row&)>& change,
            meter& progress)
      : into_{into}, progress_{progress}, rows_{into} {
    read_backup(
        backup,
        [&](row next) {
          change(next);
          rows_.add(std::move(next));
        },
        progress);
    rows_.flush();
    upgrade(into);
  }

  void add(const auto& record) {
    std::vector<row> added;
    append_rows(added, record);
    for (row& each : added) rows_.add(std::move(each));
  }

  /// Counts runs as failed, and has the server tell of that, as if it had ended them itself.
  void add_failures(const std::vector<item>& ended, serial stamp) {
    std::map<lane_name, lane_record> lanes = view{into_}.lanes();
    for (const item& x : ended) {
      add(handover{.id = {x.id, stamp, x.lane}, .about = x});
      if (const auto lane = lanes.find(x.lane); lane != lanes.end()) {
        ++lane->second.totals[total::failed];
        rows_.add(row_of(table::lanes, x.lane.value, lane->second));
      }
    }
  }

  void finish() {
    mend(into_, rows_, progress_);
    rows_.finish();
  }

private:
  backend& into_;
  meter& progress_;
  loader rows_;
};

/// An item may have run since the backup was taken. False if that changes nothing about it.
bool make_safe(item& x, time_point now) {
  const bool was_leased = x.lease.has_value();
  if (was_leased) void_lease(x, now);
  const bool parks = x.facts.once && x.waiting();
  if (parks) park_once(x, now);
  return was_leased || parks;
}

}  // namespace

restore_counts restore(const std::filesystem::path& backup, backend& into, meter& progress) {
  const time_point now = wall_time();
  serial last = serial_beyond_all();
  restore_counts counts;
  std::vector<item> cancelled;
  std::vector<item> with_status;
  const auto start_afresh = [&](row& next) {
    if (next.in == table::meta && next.key == sequence_key) {
      last = std::max(last, decode<serial>(next.key, *next.value));
      next = meta_row(sequence_key, last);
    } else if (next.in == table::lineages) {
      // Its revision's later generations may have been issued since, so the next claim takes a new one.
      auto lineage = decode<lineage_row>(next.key, *next.value);
      lineage.second.reviewing.reset();
      next.value = encode(next.key, lineage);
    } else if (next.in == table::items) {
      auto x = decode<item>(next.key, *next.value);
      if (!make_safe(x, now)) return;
      next.value = encode(next.key, x);
      if (x.with_status) with_status.push_back(x);
      if (x.live())
        ++(x.waiting() ? counts.pending_again : counts.parked);
      else
        cancelled.push_back(std::move(x));
    }
  };
  reloading restored{backup, into, start_afresh, progress};
  restored.add_failures(cancelled, last);
  for (const item& x : with_status) restored.add(handover{.id = {x.id, last, status_lane()}, .about = x});
  restored.add(note_change{std::string{restore_note}, format_time(now)});
  restored.finish();
  return counts;
}

void rebuild(const std::filesystem::path& backup, backend& into, meter& progress) {
  reloading{backup, into, [](row&) {}, progress}.finish();
}

}  // namespace headway::store
