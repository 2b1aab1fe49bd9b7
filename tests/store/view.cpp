// The behaviour suite: finding what was committed.
#include <algorithm>
#include <random>

#include <catch2/catch.hpp>

#include "store/format/rows.hpp"
#include "tests/store/fixture.hpp"

namespace headway::test {
namespace {

std::vector<item_id> all_pages(any_store& from, store::item_filter filter) {
  std::vector<item_id> ids;
  do {
    const store::item_page page = from.view().list(filter);
    REQUIRE(page.items.size() <= filter.limit);
    std::ranges::copy(ids_of(page.items), std::back_inserter(ids));
    filter.before = page.next;
  } while (filter.before);
  return ids;
}

bool selects(const store::item_filter& filter, const item& x) {
  return (!filter.lanes || filter.lanes->front() == x.lane) && filter.key.value_or(x.key) == x.key &&
         filter.state.value_or(x.state) == x.state &&
         filter.delivery_id.value_or(x.facts.delivery_id) == x.facts.delivery_id &&
         x.facts.head.starts_with(filter.head_prefix.value_or(""));
}

}  // namespace

TEST_CASE_METHOD(any_ledger, "pages give every match of any filter once, newest first", "[every-store]") {
  std::mt19937 random{7};
  const auto any_state = [&] { return static_cast<item_state>(random() % 3 * 2); };
  const auto any_of = [&](std::string stem, unsigned count) {
    return stem += std::to_string(random() % count);
  };
  std::vector<item> newest_first;
  for (int n = 0; n < 60; ++n) {
    item added = new_item(any_of("k", 3), "d" + std::to_string(n / 2), n % 2 == 0 ? hooks : results);
    added.state = any_state();
    added.facts.head = any_of("h", 15);
    newest_first.insert(newest_first.begin(), add(added));
  }

  for (unsigned fields = 0; fields < 32; ++fields) {
    store::item_filter filter{.limit = 1 + random() % 7};
    if (fields & 1U) filter.lanes = {hooks};
    if (fields & 2U) filter.key = {any_of("k", 3)};
    if (fields & 4U) filter.state = any_state();
    if (fields & 8U) filter.delivery_id = any_of("d", 30);
    if (fields & 16U) filter.head_prefix = "h1";
    std::vector<item_id> expected;
    for (const item& each : newest_first)
      if (selects(filter, each)) expected.push_back(each.id);
    CAPTURE(fields);
    CHECK(all_pages(*this, filter) == expected);
  }
}

TEST_CASE_METHOD(any_ledger, "the newest item of a head is found behind any number of older ones",
                 "[every-store]") {
  std::vector<store::row> older;
  for (int n = 0; n < 10'001; ++n) {
    item x = new_item("k");
    x.facts.head = "ha";
    std::ranges::copy_if(store::index_rows(x, false), std::back_inserter(older),
                         [](const store::row& each) { return each.in == store::table::by_head; });
  }
  write(older);
  item newest = new_item("k");
  newest.facts.head = "hz";
  add(newest);
  CHECK(ids_of(view().list({.head_prefix = "h", .limit = 1}).items) == std::vector{newest.id});
}

TEST_CASE_METHOD(any_ledger, "a short page looks far for what no index leads to", "[every-store]") {
  const item oldest = add(new_item("wanted"));
  for (int n = 0; n < 50; ++n) add(new_item("other"));
  const store::item_page page =
      view().list({.also = [&](const item& x) { return x.key == oldest.key; }, .limit = 1});
  CHECK(ids_of(page.items) == std::vector{oldest.id});
  CHECK_FALSE(page.next);
}

TEST_CASE_METHOD(any_ledger, "a page that ends the list has no cursor", "[every-store]") {
  add(new_item("a"));
  add(new_item("b"));
  CHECK(view().list({.limit = 1}).next);
  CHECK_FALSE(view().list({.limit = 2}).next);
}

TEST_CASE_METHOD(any_ledger, "long names that differ in their last byte stay apart", "[every-store]") {
  const std::string stem(GENERATE(159, 160, 1023), 'x');
  std::vector<item> both;
  for (const char last : {'a', '\0'}) {
    item added = new_item(stem + last, stem + last);
    added.facts.head = stem + last;
    both.push_back(add(added));
  }
  for (const item& each : both) {
    const std::vector only{each.id};
    CHECK(*view().find_item(each.id) == each);
    CHECK(ids_of(view().lineage(hooks, each.key).held) == only);
    CHECK(ids_of(view().list({.delivery_id = each.facts.delivery_id}).items) == only);
    CHECK(ids_of(view().list({.head_prefix = each.facts.head}).items) == only);
    CHECK(ids_of(view().with_head(hooks, each.key, each.facts.head)) == only);
  }
}

TEST_CASE_METHOD(any_ledger, "a lineage loads its live items and its mark, not its history",
                 "[every-store]") {
  item history = add(new_item("k"));
  item mark = add(new_item("k"));
  const item live = add(new_item("k"));
  add(new_item("k2"));
  add(new_item("k", "", results));
  history.state = mark.state = item_state::completed;
  mark.removed = true;
  apply(update(history));
  apply(update(mark));

  CHECK(ids_of(view().lineage(hooks, {"k"}).held) == std::vector{mark.id, live.id});
  CHECK(view().find_item(mark.id) == nullptr);
  CHECK(all_pages(*this, {.lanes = {{hooks}}, .key = live.key}) == std::vector{live.id, history.id});
}

TEST_CASE_METHOD(any_ledger, "a lease is found while it is held and by its reports", "[every-store]") {
  item work = add(new_item("k"));
  work.state = item_state::processing;
  work.lease = {.token = {"t1"}};
  apply(update(work));
  restart();
  CHECK(ids_of(view().leased(hooks)) == std::vector{work.id});
  CHECK(view().leased(results).empty());

  work.state = item_state::completed;
  work.lease.reset();
  work.receipts.push_back({.token = {"t1"}});
  apply(update(work));
  CHECK(view().leased(hooks).empty());
  CHECK(ids_of(view().reported_under(hooks, {"t1"})) == std::vector{work.id});
  CHECK(view().reported_under(hooks, {"t"}).empty());
}

TEST_CASE_METHOD(any_ledger, "tuples are found in their order, and legacy keys by lane", "[every-store]") {
  const auto publish = [&](review_tuple tuple) {
    item added = new_item("k", "", results);
    added.publishes = tuple;
    return add(added).id;
  };
  const item_id high = publish({256, 1});
  const item_id middle = publish({2, 2});
  publish({2, 1});
  CHECK(ids_of(view().from_tuple(results, {"k"}, {2, 2}, 9)) == std::vector{middle, high});

  auto import = touch(results, {"k"});
  import.imported = {"old"};
  apply(import);
  const std::vector<std::string> asked{"new", "old"};
  CHECK(view().imported_among(results, asked) == std::set<std::string>{"old"});
  CHECK(view().imported_among(hooks, asked).empty());
}

TEST_CASE_METHOD(any_ledger, "a long scan goes on where its last part ended", "[every-store]") {
  std::vector<item_id> oldest_first;
  for (int second = 5; second > 0; --second) {
    item ended = new_item("k" + std::to_string(second));
    ended.state = item_state::failed;
    ended.changed_at = at_second(second);
    auto change = insertion(ended);
    if (second % 2 == 0) change.after->next = {.due = at_second(second)};
    apply(change);
    if (second < 5) oldest_first.insert(oldest_first.begin(), ended.id);
  }
  std::vector<item_id> found;
  for (std::optional<std::string> from = ""; from;) {
    const auto part = view().ended_before(hooks, at_second(5), *from, 2);
    for (const store::ended_item& each : part.found) found.push_back(each.id);
    from = part.next;
  }
  CHECK(found == oldest_first);
  CHECK(view().lineages(hooks, view().lineages(hooks, "", 3).next.value(), 3).found.size() == 2);
  CHECK(view().ready(hooks, "", 9).found ==
        std::vector<store::ready_row>{{{"k2"}, {.due = at_second(2)}}, {{"k4"}, {.due = at_second(4)}}});
}

}  // namespace headway::test
