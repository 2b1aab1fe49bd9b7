// The checker holds its picture against the store, and against what the supervisor believes.
#include "store/check/audit.hpp"

#include <ranges>

#include "store/format/keys.hpp"
#include "store/view.hpp"
#include "tests/actors/simulation/checker/checker.hpp"
#include "tests/actors/simulation/checker/coalescing.hpp"
#include "tests/actors/simulation/checker/publishing.hpp"

namespace headway::sim {
namespace {

std::vector<store::entry> all_rows(store::view& stored, store::table table) {
  return stored.rows().scan(table, {.limit = store::no_limit});
}

/// Those that have not been removed.
std::map<item_id, item> stored_items(store::view& stored) {
  std::map<item_id, item> found;
  for (const store::entry& each : all_rows(stored, store::table::items))
    if (item x = store::decode<item>(each.key, each.value); !x.removed) found.emplace(x.id, std::move(x));
  return found;
}

void audit_bodies(findings& out, store::view& stored, const std::map<item_id, item>& items) {
  std::size_t bodies = 0;
  for (const item& x : std::views::values(items)) {
    out.require(x.payload.body || !x.live(), "nothing acknowledged is lost", x);
    for (const artifact& each : {x.payload, x.standby.value_or(artifact{})}) {
      if (!each.body) continue;
      ++bodies;
      out.require(stored.find_body(*each.body).value_or(body{}).bytes == body_for(x.facts, each.made_by),
                  "an item has the body that was sent", x);
    }
  }
  out.require(all_rows(stored, store::table::bodies).size() == bodies, "every body belongs to an item");
}

void audit_outputs(findings& out, store::view& stored, const std::map<item_id, item>& items) {
  std::size_t found = 0;
  for (const item& x : std::views::values(items)) {
    out.require(x.outputs.size() <= max_kept_outputs, "an item keeps a few outputs", x);
    for (const output_ref& each : x.outputs) {
      const output printed = stored.output_of(x.id, each);
      found += printed.end > 0 ? 1 : 0;
      out.require(printed.end == 0 || printed.tail.ends_with("ine\n"),
                  "an output is the end of what was sent", x);
    }
  }
  if (found > 0) out.saw("an output was kept");
  out.require(stored.rows().scan(store::table::outputs, {.limit = store::no_limit}).size() == found,
              "every output belongs to an item");
}

void take_stores_word(lineage_model& lineage, const std::optional<lineage_record>& record,
                      const std::vector<item_ptr>& held) {
  lineage.held.clear();
  for (const item_ptr& x : held) {
    lineage.held.insert(x->id);
    if (x->allowed) lineage.forced_items.insert(x->id);
  }
  lineage.group = record ? record->group : "";
  if (!record) return;
  lineage.forced_heads.insert(record->allowed_heads.begin(), record->allowed_heads.end());
  std::tie(lineage.settled, lineage.last_run, lineage.completed_heads, lineage.push_work) =
      std::tie(record->settled, record->last_run, record->completed_heads, record->push_work);
}

}  // namespace

void checker::audit(store::backend& disk) {
  store::view stored{disk};
  const std::map<item_id, item> items = stored_items(stored);
  std::map<lane_name, per<item_state, std::int64_t>> depths;
  std::size_t expected = 0;
  for (const lineage_model& lineage : std::views::values(lineages_))
    for (const item& x : lineage.items()) {
      if (x.removed) continue;
      ++expected;
      ++depths[x.lane][x.state];
      out_.require(items.contains(x.id) && items.at(x.id) == x, "nothing acknowledged is lost", x);
    }
  out_.require(items.size() == expected, "the store has only what was committed");
  audit_bodies(out_, stored, items);
  audit_outputs(out_, stored, items);

  const lane_records lanes = stored.lanes();
  for (const auto& [name, record] : lanes)
    out_.require(record.depth == depths[name], "depths add up", name.value);
  accounts_.check(out_, lanes);
}

void checker::check_is_sound(store::backend& disk) {
  store::meter unheard;
  store::audit(
      *disk.read(),
      [&](const store::finding& fault) { out_.require(false, "the store is sound", fault.what); }, unheard);
}

void checker::catch_up(store::backend& disk) {
  store::view stored{disk};
  const std::map<item_id, item> items = stored_items(stored);
  for (lineage_model& lineage : std::views::values(lineages_))
    for (item x : lineage.items()) {
      const auto now = items.find(x.id);
      if (now != items.end()) {
        if (x.lease && now->second.lease != x.lease) leases.ended(x, now->second);
      } else if (!std::exchange(x.removed, true)) {
        out_.require(!x.live(), "nothing acknowledged is lost", x);
        learn(lineage, x);
      }
    }
  for (const item& x : std::views::values(items)) learn(model_of({x.lane, x.key}), x);

  for (auto& [where, lineage] : lineages_) {
    const auto [record, held, unreadable, partial] = stored.lineage(where.first, where.second);
    take_stores_word(lineage, record, held);
    publishing::move_fence(out_, lineage, record);
    follow_result_keys(lineage, record);
    if (!record) forget(lineage);
  }
  accounts_.carry_over(stored.lanes());
  handovers.catch_up(stored);
}

void checker::at_rest(const supervisor_reading& supervisor) {
  leases.all_heard(true);
  failing_open_.clear();

  std::map<item_id, bool> watched;
  for (const lease_reading& lease : supervisor.leases) {
    for (const item_ptr& x : lease.members) watched[x->id] = false;
    for (const item_id id : lease.stale) watched[id] = true;
  }
  for (const lineage_model& lineage : std::views::values(lineages_))
    for (const item& x : lineage.items()) {
      if (!x.lease) continue;
      const bool stale = x.cancelled() || publishing::is_below_fence(lineage, x) ||
                         (!x.facts.once && coalescing::is_covered(lineage, x));
      const auto known = watched.extract(x.id);
      out_.require(!known.empty(), "the supervisor knows every lease", x);
      out_.require(known.empty() || known.mapped() == stale, "a heartbeat says whether an item is stale", x);
      if (stale) out_.saw("a leased item was stale");
    }
  for (const item_id id : std::views::keys(watched))
    out_.require(false, "the supervisor forgets a lease that has ended", to_string(id));
}

bool checker::may_wait_for_lock(const lineage_model& lineage) const {
  return lineage.any([&](const item& x) {
    const auto competes = [&x](const item& y) {
      return (y.lease || y.waiting()) && y.facts.lock == x.facts.lock;
    };
    return x.waiting() && !x.facts.lock.empty() &&
           std::ranges::any_of(std::views::values(lineages_), [&](const lineage_model& other) {
             return &other != &lineage && other.any(competes);
           });
  });
}

void checker::check_nothing_may_run(const lane_name& lane, const lane_record& stored) {
  const limit_watch::lineage_list all = lineages_in(lane);
  for (const lineage_model* lineage : all) {
    const auto holds_up = [&](const item& x) {
      return x.lease || (x.waiting() && x.not_before > server_.now() - std::chrono::seconds{1});
    };
    const auto is_settled = [&](const item& x) {
      return x.waiting() && x.changed_at < server_.now() - std::chrono::seconds{2};
    };
    if (stored.paused || !steady_ || lineage->policy->debounce > duration{} || lineage->any(holds_up) ||
        !lineage->any(is_settled))
      continue;
    if (may_wait_for_lock(*lineage)) {
      out_.saw("a lock kept a worker waiting");
      continue;
    }
    out_.require(!limit_watch::is_free(all, *lineage, lineage->group),
                 "no worker waits while something may run", lineage->by_id.begin()->second.key.value);
    out_.saw("a limit kept a worker waiting");
  }
}

void checker::drained() {
  handovers.drained();
  for (const auto& [where, lineage] : lineages_) {
    for (const item& x : lineage.items()) out_.require(!x.live(), "everything drains once faults stop", x);
    publishing::check_outcome(out_, lineage, where.second);
  }
}

void checker::check_nothing_is_left(store::backend& disk) {
  store::view stored{disk};
  const auto fences =
      std::ranges::count_if(lineages_, [](const auto& x) { return x.second.fence.has_value(); });
  for (const auto& [table, name] : enumerators<store::table>) {
    if (table == store::table::meta || table == store::table::lanes || table == store::table::imported ||
        table == store::table::limits)
      continue;
    out_.require(std::ssize(all_rows(stored, table)) == (table == store::table::lineages ? fences : 0),
                 "only the fences outlast retention and `remember`", name);
  }
}

}  // namespace headway::sim
