// The behaviour suite, below the records: what `store/backend/backend.hpp` promises.
#include <algorithm>
#include <atomic>
#include <future>
#include <random>

#include <catch2/catch.hpp>

#include "tests/store/fixture.hpp"

namespace headway::test {
namespace {

using store::table;
using texts = std::vector<std::string>;

texts scanned(store::snapshot& from, const store::key_range& range) {
  texts keys;
  for (const store::entry& each : from.scan(table::notes, range)) keys.push_back(each.key);
  return keys;
}

std::optional<std::string> value_in(store::snapshot& from, table in, const std::string& key) {
  return from.get(in, {&key, 1}).at(0);
}

}  // namespace

TEST_CASE_METHOD(any_store, "a get answers each key in the order asked", "[every-store]") {
  write({{table::notes, "a", "1"}, {table::notes, "b", ""}, {table::notes, "c", "3"}});
  const auto snapshot = backend().read();
  CHECK(snapshot->get(table::notes, texts{"c", "x", "a", "b", "c"}) ==
        std::vector<std::optional<std::string>>{"3", std::nullopt, "1", "", "3"});
  CHECK(snapshot->get(table::notes, {}).empty());
}

TEST_CASE_METHOD(any_store, "tables share no rows", "[every-store]") {
  std::vector<store::row> rows;
  rows.reserve(enumerators<table>.size());
  for (const auto& [which, name] : enumerators<table>) rows.push_back({which, "k", std::string{name}});
  write(rows);
  for (const auto& [which, name] : enumerators<table>) {
    REQUIRE(entries(which).size() == 1);
    CHECK(entries(which).front().value == name);
  }
}

TEST_CASE_METHOD(any_store, "a scan includes its start and leaves out its end, both ways", "[every-store]") {
  CHECK(scanned(*backend().read(), {.limit = 9, .descending = true}).empty());
  write({{table::notes, "b", ""}, {table::notes, "d", ""}, {table::notes, "f", ""}});
  auto [from, to, expected] = GENERATE(Catch::Generators::table<std::string, std::string, texts>({
      {"", "", {"b", "d", "f"}},
      {"b", "f", {"b", "d"}},
      {"c", "e", {"d"}},
      {"a", "z", {"b", "d", "f"}},
      {"f", "", {"f"}},
      {"g", "", {}},
      {"", "b", {}},
      {"d", "d", {}},
      {"f", "b", {}},
  }));
  CAPTURE(from, to);
  const auto snapshot = backend().read();
  CHECK(scanned(*snapshot, {from, to, store::no_limit}) == expected);
  std::ranges::reverse(expected);
  CHECK(scanned(*snapshot, {from, to, store::no_limit, true}) == expected);
  CHECK(scanned(*snapshot, {from, to, 0}).empty());
}

TEST_CASE_METHOD(any_store, "any bytes sort and read back as in a map", "[every-store]") {
  std::mt19937 random{GENERATE(1U, 2U)};
  const auto bytes = [&](std::size_t least) {
    constexpr std::string_view awkward{"\0\x7f\x80\xff'\\", 6};
    std::string text(least + random() % 3, ' ');
    for (char& c : text) c = awkward[random() % awkward.size()];
    return text;
  };
  std::map<std::string, std::string> model;
  for (int round = 0; round < 60; ++round) {
    std::map<std::string, std::optional<std::string>> batch;
    for (int n = 0; n < 12; ++n) batch[bytes(1)] = random() % 3 == 0 ? std::nullopt : std::optional{bytes(0)};
    std::vector<store::row> rows;
    for (const auto& [key, value] : batch) {
      rows.push_back({table::notes, key, value});
      model.erase(key);
      if (value) model[key] = *value;
    }
    write(rows);

    const store::key_range range{bytes(0), bytes(0), 1 + random() % 40, random() % 2 == 0};
    std::vector<std::pair<std::string, std::string>> expected;
    for (const auto& each : model)
      if (each.first >= range.from && (range.to.empty() || each.first < range.to))
        expected.emplace_back(each);
    if (range.descending) std::ranges::reverse(expected);
    expected.resize(std::min(expected.size(), range.limit));
    decltype(expected) found;
    for (const auto& [key, value] : backend().read()->scan(table::notes, range))
      found.emplace_back(key, value);
    REQUIRE(found == expected);
  }
}

TEST_CASE_METHOD(any_store, "the longest key and a large value survive reopening", "[every-store]") {
  const std::string key(store::max_key_size, '\xff');
  std::string value(std::size_t{20} << 20U, '\0');
  value.back() = 'z';
  write({{table::bodies, "before", "1"}, {table::bodies, key, value}, {table::notes, "after", "2"}});
  reopen();
  const bool intact = value_in(*backend().read(), table::bodies, key) == value;
  CHECK(intact);
  CHECK(value_in(*backend().read(), table::bodies, "before") == "1");
  CHECK(value_in(*backend().read(), table::notes, "after") == "2");
}

TEST_CASE_METHOD(any_store, "a snapshot sees earlier writes and no later one", "[every-store]") {
  write({{table::notes, "changed", "old"}, {table::notes, "erased", "old"}});
  const auto earlier = backend().read();
  CHECK(value_in(*earlier, table::notes, "changed") == "old");
  write({{table::notes, "added", "new"}, {table::notes, "changed", "new"}, {table::notes, "erased", {}}});

  CHECK(value_in(*earlier, table::notes, "changed") == "old");
  CHECK(scanned(*earlier, {.limit = 9}) == texts{"changed", "erased"});
  CHECK(value_in(*backend().read(), table::notes, "changed") == "new");
  CHECK(scanned(*backend().read(), {.limit = 9}) == texts{"added", "changed"});
}

TEST_CASE_METHOD(any_store, "no reader sees half a batch", "[every-store]") {
  std::atomic<bool> writing = true;
  const auto count_torn = [&] {
    int torn = 0;
    do {
      const auto snapshot = backend().read();
      torn += value_in(*snapshot, table::meta, "n") == value_in(*snapshot, table::by_end, "n") ? 0 : 1;
    } while (writing);
    return torn;
  };
  auto first = std::async(std::launch::async, count_torn);
  auto second = std::async(std::launch::async, count_torn);
  for (int n = 0; n < 100; ++n)
    CHECK_NOTHROW(write({{table::meta, "n", std::to_string(n)}, {table::by_end, "n", std::to_string(n)}}));
  writing = false;
  CHECK(first.get() + second.get() == 0);
}

TEST_CASE("the space used follows what is stored, also after reopening", "[every-store]") {
  constexpr std::size_t mebibyte = 1 << 20;
  any_store small{8 * mebibyte};
  CHECK(small.backend().has_room_for(4 * mebibyte, mebibyte));
  small.write({{table::bodies, "k", std::string(4 * mebibyte, 'x')}});
  small.reopen();
  CHECK(small.backend().space().used / mebibyte == 4);
  CHECK_FALSE(small.backend().has_room_for(4 * mebibyte, mebibyte));

  small.write({{table::bodies, "k", std::string(mebibyte, 'x')}});
  CHECK(small.backend().space().used / mebibyte == 1);
  small.write({{table::bodies, "k", std::nullopt}});
  CHECK(small.backend().space().used / mebibyte == 0);
}

}  // namespace headway::test
