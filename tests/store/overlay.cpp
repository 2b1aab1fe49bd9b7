#include "store/journal/overlay.hpp"

#include <map>
#include <random>

#include <catch2/catch.hpp>

#include "store/format/keys.hpp"

namespace headway::test {
namespace {

using values_by_key = std::map<std::string, std::string>;

store::run_ptr run_of(const values_by_key& values) {
  std::vector<store::row> rows;
  std::vector<const store::row*> in_order;
  rows.reserve(values.size());
  in_order.reserve(values.size());
  for (const auto& [key, value] : values)
    in_order.push_back(&rows.emplace_back(store::table::by_head, key, value));
  return store::from_pages(store::to_pages(in_order));
}

values_by_key values_of(std::span<const store::journal_row> rows) {
  values_by_key values;
  for (const store::journal_row& each : rows) values.emplace(each.key(), each.value().value());
  return values;
}

}  // namespace

TEST_CASE("a merge takes no more rows at a time than it is asked to") {
  const std::vector runs{run_of({{"a", "old"}, {"b", "old"}, {"d", "old"}}),
                         run_of({{"b", "new"}, {"c", "new"}, {"e", "new"}})};
  store::run_merge merge{runs};
  CHECK_FALSE(merge.advance(2));
  CHECK_FALSE(merge.advance(2));
  const store::run_ptr merged = merge.advance(1);
  REQUIRE(merged);
  CHECK(values_of(merged->rows) ==
        values_by_key{{"a", "old"}, {"b", "new"}, {"c", "new"}, {"d", "old"}, {"e", "new"}});
}

// Each commit adds a page, so merges of hundreds of pages are under way at refusals, freezes and drops.
TEST_CASE("the journal's rows read the same while a large merge is under way") {
  std::mt19937 random{GENERATE(1U, 2U)};
  const auto any_key = [&] { return store::key_of(static_cast<std::int64_t>(random() % 4000)); };
  store::overlay committed;
  values_by_key frozen;
  values_by_key fresh;
  for (int step = 1; step <= 1200; ++step) {
    values_by_key changes;
    for (int n = 0; n < 4; ++n) changes[any_key()] = std::to_string(step);
    store::overlay next = committed;
    next.add(run_of(changes));
    if (const bool refused = random() % 5 == 0; !refused) {
      committed = next;
      for (const auto& [key, value] : changes) fresh[key] = value;
    }

    if (step == 450) {
      std::vector<store::journal_row> carried;
      for (store::merged_rows rest = committed.freeze(); !rest.empty();) carried.push_back(rest.take());
      frozen = std::exchange(fresh, {});
      REQUIRE(carried.size() == frozen.size());
      REQUIRE(values_of(carried) == frozen);
    }
    if (step == 565) {
      committed.drop_frozen();
      frozen.clear();
    }

    const std::string key = any_key();
    const auto found = committed.find(store::journal_row::name_for(store::table::by_head, key));
    const values_by_key& newest = fresh.contains(key) ? fresh : frozen;
    REQUIRE(found.has_value() == newest.contains(key));
    if (found) REQUIRE(found->value() == newest.at(key));
  }
  CHECK(values_of(committed.within(store::table::by_head, {.limit = fresh.size() + 1})) == fresh);
}

}  // namespace headway::test
