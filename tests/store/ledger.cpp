// The behaviour suite: what a commit checks, counts and keeps.
#include <catch2/catch.hpp>

#include "store/base/text.hpp"
#include "store/format/keys.hpp"
#include "tests/store/fixture.hpp"

namespace headway::test {

using Catch::Contains;
using store::commit_status;

TEST_CASE_METHOD(any_ledger, "a change that rests on an older stamp is a conflict", "[every-store]") {
  const auto on_nothing = insertion(new_item("k"));
  const item first = add(new_item("k"));
  const auto on_first = insertion(new_item("k"));
  const item second = add(new_item("k"));

  CHECK(commit(on_nothing).status == commit_status::conflict);
  CHECK(commit(on_first).status == commit_status::conflict);
  CHECK(ids_of(view().lineage(hooks, {"k"}).held) == std::vector{first.id, second.id});
  CHECK(view().lanes().at(hooks).totals[total::queued] == 2);
}

TEST_CASE_METHOD(any_ledger, "a known delivery id is a conflict that names its item", "[every-store]") {
  const item first = add(new_item("k", "d1"));
  const auto again = commit(insertion(new_item("other", "d1")));
  REQUIRE(again.status == commit_status::conflict);
  REQUIRE(again.known);
  CHECK(again.known->item == first.id);
  CHECK(again.known->key == first.key);

  apply(erasure(first.id));
  CHECK(commit(insertion(new_item("other", "d1"))).status == commit_status::done);
}

TEST_CASE_METHOD(any_ledger, "a delivery id is unique for each source and lane", "[every-store]") {
  const auto deliver = [&](const lane_name& lane, std::string source) {
    item added = new_item("k", "d1", lane);
    added.facts.source = std::move(source);
    added.delivery_per_lane = true;
    return commit(insertion(added)).status;
  };
  CHECK(deliver(hooks, "") == commit_status::done);
  CHECK(deliver(results, "") == commit_status::done);
  CHECK(deliver(hooks, "hooks") == commit_status::done);
  CHECK(deliver(hooks, "gitlab") == commit_status::done);
  CHECK(deliver(results, "gitlab") == commit_status::done);
  CHECK(deliver(results, "gitlab") == commit_status::conflict);
}

TEST_CASE_METHOD(any_ledger, "a conflict in a group refuses only its own transaction", "[every-store]") {
  const auto first = insertion(new_item("a", "d1"));
  auto following = insertion(new_item("a"));
  following.before = first.after;
  const std::vector<store::transaction> group{{first},
                                              {insertion(new_item("b")), insertion(new_item("c", "d1"))},
                                              {insertion(new_item("a"))},
                                              {following}};
  std::vector<commit_status> statuses;
  for (const auto& each : ledger().commit(group)) statuses.push_back(each.status);

  CHECK(statuses == std::vector{commit_status::done, commit_status::conflict, commit_status::conflict,
                                commit_status::done});
  CHECK_FALSE(view().lineage(hooks, {"b"}).record);
  CHECK(view().lanes().at(hooks).depth[item_state::pending] == 2);
  CHECK(entries(store::table::bodies).size() == 2);
}

TEST_CASE_METHOD(any_ledger, "depths, totals, pauses and notes survive a restart", "[every-store]") {
  item done = add(new_item("a"));
  item forgotten = add(new_item("a"));
  add(new_item("b"));
  done.state = forgotten.state = item_state::completed;
  forgotten.removed = true;
  auto completion = update(done);
  completion.totals[total::completed] = 1;
  apply(completion);
  apply(update(forgotten));
  apply(store::pause_change{hooks, true});
  apply(store::note_change{"cursor", "41"});
  const serial last = ledger().serials().last();
  restart();

  lane_record expected{.paused = true};
  expected.depth[item_state::pending] = expected.depth[item_state::completed] = 1;
  expected.totals[total::queued] = 3;
  expected.totals[total::completed] = 1;
  CHECK(view().lanes() == std::map{std::pair{hooks, expected}, {results, {.kind = lane_kind::publication}}});
  CHECK(view().find_note("cursor") == "41");
  CHECK(ledger().serials().draw() > last);
}

TEST_CASE_METHOD(any_ledger, "a body lives exactly as long as an item names it", "[every-store]") {
  const std::string bytes{"{\"a\":\"\0\xff\"}", 10};
  item giver = add(new_item("k"), bytes);
  item taker = add(new_item("k"), "replaced");
  const body_id replaced = *taker.payload.body;
  taker.payload = std::exchange(giver.payload, {});
  auto handover = update(giver);
  handover.items.push_back(update(taker).items.front());
  apply(handover);

  CHECK_FALSE(view().find_body(replaced));
  CHECK(view().find_body(*taker.payload.body).value().bytes == bytes);
  apply(erasure(taker.id));
  CHECK(entries(store::table::bodies).empty());
}

TEST_CASE_METHOD(any_ledger, "a forgotten lineage leaves no row behind", "[every-store]") {
  item only = new_item("k", "d1");
  only.facts.head = "abc";
  only.publishes = {3, 1};
  only = add(only);
  only.state = item_state::completed;
  only.receipts.push_back({.token = {"t"}});
  apply(update(only));
  apply(erasure(only.id));
  CHECK(view().dormant_before(hooks, at_second(1), "", 9).found == std::vector{only.key});
  auto forgetting = touch(hooks, only.key);
  forgetting.after.reset();
  apply(forgetting);

  for (const auto& [which, name] : enumerators<store::table>) {
    CAPTURE(name);
    CHECK(entries(which).empty() == (which != store::table::meta && which != store::table::lanes));
  }
}

TEST_CASE_METHOD(any_ledger, "an alias holds its delivery id until it is removed", "[every-store]") {
  const item kept = add(new_item("k", "d1", results));
  auto deduplicated = touch(results, kept.key);
  deduplicated.alias = {"d2", kept.id, at_second(5)};
  apply(deduplicated);
  CHECK(commit(insertion(new_item("k", "d2", results))).known.value().alias);
  CHECK(view().aliases_before(results, at_second(5), "", 9).found.empty());

  apply(store::alias_removal{results, view().aliases_before(results, at_second(6), "", 9).found.at(0)});
  CHECK(commit(insertion(new_item("k", "d2", results))).status == commit_status::done);
}

TEST_CASE("a full store refuses new work and still takes reports and clean-up", "[every-store]") {
  any_ledger small{4 << 20};
  const std::string incompressible = random_hex(128 << 10);
  std::vector<item> stored;
  store::commit_result last;
  while (last.status == commit_status::done) {
    REQUIRE(stored.size() < 100);
    const auto change = small.insertion(small.new_item("k"), incompressible);
    last = small.commit(change);
    if (last.status == commit_status::done) stored.push_back(*change.items.front().after);
  }
  CHECK(last.status == commit_status::refused);
  CHECK_THAT(last.detail, Contains("max_store"));

  stored.front().state = item_state::completed;
  const std::vector<store::transaction> group{{small.insertion(small.new_item("new"), incompressible)},
                                              {small.update(stored.front())}};
  const auto mixed = small.ledger().commit(group);
  CHECK(mixed.at(0).status == commit_status::refused);
  CHECK(mixed.at(1).status == commit_status::done);

  for (const item& each : stored) small.apply(small.erasure(each.id));
  CHECK(small.commit(small.insertion(small.new_item("k"), incompressible)).status == commit_status::done);
}

TEST_CASE_METHOD(any_ledger, "only a lane that never had work may change its kind", "[every-store]") {
  add(new_item("k"));
  restart({{results, lane_kind::coalescing}});
  CHECK(view().lanes().at(results).kind == lane_kind::coalescing);
  CHECK_THROWS_WITH(restart({{hooks, lane_kind::publication}}), Contains("lane hooks has held coalescing"));
  CHECK(view().lanes().at(hooks).kind == lane_kind::coalescing);
}

TEST_CASE_METHOD(any_ledger, "a store of another format, or of none, is refused", "[every-store]") {
  const std::string key{store::format_key};
  write({{store::table::meta, key, store::encode(key, std::int64_t{99})}});
  CHECK_THROWS_WITH(restart(), Contains("has format 99"));
  write({{store::table::meta, key, std::nullopt}});
  CHECK_THROWS_AS(restart(), store::damaged);
}

TEST_CASE_METHOD(any_ledger, "a damaged item is named, and hides no other", "[every-store]") {
  const item broken = add(new_item("k", "d1"));
  const item sound = add(new_item("k"));
  auto [key, value] = entries(store::table::items).at(0);
  value.front() ^= 1;
  write({{store::table::items, key, value}});

  CHECK_THROWS_WITH(view().find_item(broken.id), Contains("item " + to_string(broken.id) + " is damaged"));
  CHECK(ids_of(view().list({}).items) == std::vector{sound.id});
  CHECK(view().lineage(hooks, sound.key).unreadable == 1);
  CHECK(commit(insertion(new_item("k", "d1"))).status == commit_status::done);
}

}  // namespace headway::test
