#include <atomic>
#include <future>
#include <map>
#include <random>

#include <catch2/catch.hpp>

#include "store/format/keys.hpp"
#include "store/format/records.hpp"
#include "store/journal/backend.hpp"
#include "store/lmdb/backend.hpp"
#include "tests/support/temp_folder.hpp"

namespace headway::test {
namespace {

using store::table;

/// LMDB under a journal, with a switch that makes it refuse every write.
class switched_tables final : public store::backend {
public:
  switched_tables(store::backend& real, const bool& refusing) : real_{real}, refusing_{refusing} {}

  std::unique_ptr<store::snapshot> read() override { return real_.read(); }
  store::usage space() override { return real_.space(); }
  bool has_room_for(std::size_t bytes, std::size_t promised) override {
    return real_.has_room_for(bytes, promised);
  }
  bool write(std::span<const store::row> rows) override { return !refusing_ && real_.write(rows); }

private:
  store::backend& real_;
  const bool& refusing_;
};

struct journal_rig {
  temp_folder folder;
  std::unique_ptr<store::backend> lmdb = store::open_lmdb(folder.path(), 64 << 20);
  bool refusing = false;
  std::unique_ptr<store::backend> journal = open(store::open_mode::write);

  std::unique_ptr<store::backend> open(store::open_mode mode) const {
    return store::with_journal(std::make_unique<switched_tables>(*lmdb, refusing), mode);
  }

  /// Nothing is written on the way down.
  void crash() {
    refusing = true;
    journal.reset();
    refusing = false;
    journal = open(store::open_mode::write);
  }
};

using row_model = std::map<std::string, std::string>;
using row_pairs = std::vector<std::pair<std::string, std::string>>;

row_pairs pairs_of(const std::vector<store::entry>& entries) {
  row_pairs pairs;
  for (const auto& [key, value] : entries) pairs.emplace_back(key, value);
  return pairs;
}

row_model walked(store::backend& from, table in = table::by_head) {
  row_model rows;
  from.read()->walk(in, [&](std::string_view key, std::string_view value) { rows.emplace(key, value); });
  return rows;
}

row_pairs expected_scan(const row_model& model, const store::key_range& range) {
  row_pairs pairs{model.lower_bound(range.from), model.lower_bound(range.to)};
  if (range.descending) std::ranges::reverse(pairs);
  pairs.resize(std::min(pairs.size(), range.limit));
  return pairs;
}

}  // namespace

TEST_CASE("the journal reads like plain tables, through refusals and crashes") {
  std::mt19937 random{GENERATE(1U, 2U)};
  const auto any_key = [&] { return store::key_of(static_cast<std::int64_t>(random() % 1500)); };
  journal_rig rig;
  row_model model;
  for (int step = 0; step < 250; ++step) {
    std::map<std::string, std::optional<std::string>> changes;
    for (auto left = random() % 40; left > 0; --left)
      changes[any_key()] = random() % 3 == 0
                               ? std::nullopt
                               : std::optional{std::string(random() % 300, static_cast<char>(step))};
    std::vector<store::row> rows;
    rows.reserve(changes.size());
    for (const auto& [key, value] : changes) rows.push_back({table::by_head, key, value});

    rig.refusing = random() % 10 == 0;
    REQUIRE(rig.journal->write(rows) == !rig.refusing);
    for (const auto& [key, value] : rig.refusing ? decltype(changes){} : changes) {
      model.erase(key);
      if (value) model.emplace(key, *value);
    }
    if (random() % 25 == 0) rig.crash();

    const std::string key = any_key();
    const auto [from, to] = std::minmax({any_key(), any_key()});
    const store::key_range range{from, to, 1 + random() % 30, random() % 2 == 0};
    const auto now = rig.journal->read();
    REQUIRE(pairs_of(now->scan(table::by_head, range)) == expected_scan(model, range));
    REQUIRE(now->get(table::by_head, {&key, 1}).front() ==
            (model.contains(key) ? std::optional{model[key]} : std::nullopt));
  }
  CHECK(walked(*rig.journal) == model);
  CHECK(walked(*rig.open(store::open_mode::read)) == model);
  CHECK(rig.journal->read()->scan(table::meta, {.limit = 10}).empty());

  // Rows have been carried on the way, and closing carries the rest.
  CHECK_FALSE(walked(*rig.lmdb).empty());
  rig.refusing = false;
  rig.journal.reset();
  CHECK(walked(*rig.lmdb) == model);
  CHECK(rig.lmdb->read()->scan(table::meta, {.limit = 10}).size() == 1);
}

TEST_CASE("a damaged page of the journal stays in sight until it is erased") {
  journal_rig rig;
  REQUIRE(rig.journal->write(std::vector<store::row>{{table::by_head, "lost", "1"}}));
  REQUIRE(rig.journal->write(std::vector<store::row>{{table::by_head, "kept", "2"}}));
  store::entry page = rig.lmdb->read()->scan(table::meta, {.limit = 2}).back();
  page.value.front() ^= 1;
  REQUIRE(rig.lmdb->write(std::vector<store::row>{{table::meta, page.key, page.value}}));
  rig.crash();
  rig.journal.reset();
  rig.journal = rig.open(store::open_mode::write);

  CHECK(walked(*rig.journal) == row_model{{"kept", "2"}});
  CHECK(walked(*rig.journal, table::meta) == row_model{{page.key, page.value}});
}

TEST_CASE("closing leaves the journal of another format's store alone") {
  journal_rig rig;
  const std::string format{store::format_key};
  REQUIRE(rig.journal->write(std::vector<store::row>{
      {table::meta, format, store::encode(format, store::format_version + 1)}, {table::by_head, "k", "v"}}));
  rig.journal.reset();
  CHECK(walked(*rig.lmdb).empty());
}

TEST_CASE("a snapshot sees a commit's journaled rows exactly when it sees its others") {
  const journal_rig rig;
  const std::string key = "k";
  std::atomic<bool> done = false;
  auto torn = std::async(std::launch::async, [&] {
    int count = 0;
    while (!done) {
      const auto now = rig.journal->read();
      count += now->get(table::items, {&key, 1}) == now->get(table::ready, {&key, 1}) ? 0 : 1;
    }
    return count;
  });
  for (int n = 0; n < 200; ++n)
    CHECK(rig.journal->write(std::vector<store::row>{{table::items, key, std::to_string(n)},
                                                     {table::ready, key, std::to_string(n)}}));
  done = true;
  CHECK(torn.get() == 0);
}

}  // namespace headway::test
