#include "tests/store/fixture.hpp"

#include <algorithm>
#include <stdexcept>

#include "store/format/body.hpp"
#include "store/lmdb/backend.hpp"
#include "store/postgres/backend.hpp"
#include "store/postgres/election/leader_lock.hpp"

namespace headway::test {

time_point at_second(int second) {
  return to_time_point({1'704'067'200 + second});
}

std::vector<item_id> ids_of(const std::vector<item_ptr>& items) {
  std::vector<item_id> ids(items.size());
  std::ranges::transform(items, ids.begin(), &item::id);
  return ids;
}

void any_store::reopen() {
  backend_.reset();
  if (url_.empty()) {
    backend_ = store::open_lmdb(folder_.path(), max_size_);
    return;
  }
  namespace pg = store::postgres;
  const pg::database at{url_};
  const pg::leadership held{pg::leader_lock{at, {.id = "test"}}.take().value(), "test"};
  backend_ = pg::open(at, held, max_size_);
}

void any_store::write(const std::vector<store::row>& rows) {
  if (!backend_->write(rows)) throw std::runtime_error{"the store has no room"};
}

std::vector<store::entry> any_store::entries(store::table of) {
  return backend_->read()->scan(of, {.limit = store::no_limit});
}

void any_ledger::restart(const std::map<lane_name, lane_kind>& lanes) {
  ledger_.reset();
  reopen();
  ledger_ = std::make_unique<store::ledger>(backend(), lanes);
}

item any_ledger::new_item(std::string key, std::string delivery_id, const lane_name& lane) {
  const serial id = ledger_->serials().draw();
  return {.id = {id},
          .lane = lane,
          .key = {std::move(key)},
          .facts = {.delivery_id = std::move(delivery_id)},
          .arrival = id,
          .received_at = at_second(0),
          .changed_at = at_second(0)};
}

store::lineage_change any_ledger::touch(const lane_name& lane, const lineage_key& key) {
  store::lineage_change change{.lane = lane, .key = key, .before = view().lineage(lane, key).record};
  change.after = change.before.value_or(lineage_record{});
  change.after->stamp = ledger_->serials().draw();
  return change;
}

store::lineage_change any_ledger::insertion(item added, std::string_view body) {
  store::lineage_change change = touch(added.lane, added.key);
  added.payload = {.body = body_id{added.id.value}, .size = std::ssize(body)};
  change.bodies.emplace_back(*added.payload.body, pack_body(body));
  change.items.push_back({.after = std::make_shared<const item>(added), .held = added.live()});
  ++change.after->retained;
  change.totals[total::queued] = 1;
  return change;
}

store::lineage_change any_ledger::update(const item& changed) {
  store::lineage_change change = touch(changed.lane, changed.key);
  const item_ptr before = view().items({&changed.id, 1}).at(0);
  change.items.push_back({before, std::make_shared<const item>(changed), before->live() || before->removed,
                          changed.live() || changed.removed});
  return change;
}

store::lineage_change any_ledger::erasure(item_id id) {
  store::lineage_change change = update(*view().items({&id, 1}).at(0));
  change.items.front().after = nullptr;
  --change.after->retained;
  return change;
}

store::commit_result any_ledger::commit(store::change one) {
  const store::transaction changes{std::move(one)};
  return ledger_->commit({&changes, 1}).at(0);
}

void any_ledger::apply(store::change one) {
  const store::commit_result result = commit(std::move(one));
  if (result.status != store::commit_status::done) throw std::runtime_error{"not done: " + result.detail};
}

item any_ledger::add(item added, std::string_view body) {
  const store::lineage_change change = insertion(std::move(added), body);
  apply(change);
  return *change.items.front().after;
}

}  // namespace headway::test
