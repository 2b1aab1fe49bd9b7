// Bits flip in the stored sample's file, and the file itself is cut or lost.
#include <fmt/core.h>

#include "store/copy.hpp"
#include "store/format/keys.hpp"
#include "store/ledger.hpp"
#include "store/lmdb/backend.hpp"
#include "store/open.hpp"
#include "tests/system/durability/sample.hpp"
#include "tests/system/durability/steps.hpp"

namespace headway::test {
namespace {

using store::key_of;

std::shared_ptr<store::backend> store_of(const server& of) {
  return store::open({of.folder() / "data"}, store::open_mode::read);
}

bool same_rows(const server& one, const server& other) {
  store::meter unheard;
  return !store::first_difference(*store_of(one)->read(), *store_of(other)->read(), unheard);
}

std::vector<store::entry> rows_in(const server& of, store::table which, const std::string& prefix = {}) {
  return store_of(of)->read()->scan(which, store::under(prefix, 1000));
}

/// In every copy, since pages that have been freed still hold some.
void flip(const server& in, const std::string& bytes, std::size_t offset, unsigned bit = 0) {
  std::string file = read_file(data_file(in));
  REQUIRE(file.contains(bytes));
  for (auto at = file.find(bytes); at != std::string::npos; at = file.find(bytes, at + 1))
    file[at + offset] = static_cast<char>(file[at + offset] ^ (1U << bit));
  write_file(data_file(in), file);
}

/// In the row's key or, with a negative offset, from the end of its value.
void flip(const server& in, const store::entry& row, int offset, unsigned bit = 0) {
  const std::string both = row.key + row.value;
  flip(in, both, offset < 0 ? both.size() + offset : offset, bit);
}

void require_repair(const server& of) {
  const run_result repaired = on_store(of, {"check", "--repair"});
  INFO(repaired.out << repaired.err);
  REQUIRE(repaired.status == 0);
  CHECK_THAT(repaired.out, Contains("is damaged") && Contains("the store is sound"));
}

std::size_t items_in(const server& of) {
  return rows_in(of, store::table::items).size();
}

const lane_name webhooks{"webhooks"};
const lineage_key site{"site"};

TEST_CASE("check names a flipped bit in any kind of row, and a repair loses one item at most") {
  const sample_server sample{2};
  const auto reset = [&] {
    sample.reset();
    const auto opened = store::open({sample.folder() / "data", 1 << 30});
    lineage_record record = store::view{*opened}.record_of(webhooks, site).value();
    store::lineage_change named{.lane = webhooks, .key = site, .before = record};
    record.result_keys.push_back({.spelled = {"acme/site#1"}, .key = {"acme/site#1"}});
    named.after = record;
    const std::array<store::transaction, 1> came_with_format_3{
        {{named, ignored_webhook{.order = 1, .lane = webhooks}}}};
    REQUIRE(store::ledger{*opened, {}}.commit(came_with_format_3).front().status ==
            store::commit_status::done);
  };
  const std::size_t items = items_in(sample);
  std::mt19937 luck{1};
  int flips = 0;
  for (const auto& [which, name] : enumerators<store::table>) {
    reset();
    const std::vector<store::entry> rows = rows_in(sample, which);
    REQUIRE(!rows.empty());
    for (int n = 0; n < 2 * effort(); ++n, ++flips) {
      const store::entry& row = rows[luck() % rows.size()];
      const auto offset =
          static_cast<int>(n % 2 == 0 ? luck() % row.key.size() : row.key.size() + luck() % row.value.size());
      CAPTURE(name, n, offset);
      reset();
      flip(sample, row, offset, luck() % 8);
      require_repair(sample);
      CHECK(items_in(sample) ==
            items - (which == store::table::items || which == store::table::bodies ? 1 : 0));
    }
  }
  fmt::print("{} bits flipped in rows\n", flips);
}

TEST_CASE("a flipped bit between the rows is named or changes no row, but for the first two pages") {
  const sample_server sample;
  const sample_server pristine;
  const std::string whole = read_file(data_file(sample));
  constexpr std::size_t page = 4096;
  const std::size_t pages = whole.find_last_not_of('\0') / page + 1;
  std::mt19937 luck{1};
  int named = 0;
  int unseen = 0;
  for (int n = 0; n < 40 * effort(); ++n) {
    // LMDB's own structure is at the start of a page, and between the rows at its end.
    const std::size_t near = luck() % (n % 2 == 0 ? 32 : 256);
    const std::size_t at = luck() % pages * page + (n % 2 == 0 ? near : page - 1 - near);
    std::string file = whole;
    file[at] = static_cast<char>(file[at] ^ (1U << (luck() % 8)));
    write_file(data_file(sample), file);
    const run_result checked = on_store(sample, {"check"});
    CAPTURE(at, checked.out, checked.err);
    REQUIRE(checked.status <= 1);
    if (checked.status == 0) {
      const bool same = same_rows(sample, pristine);
      CHECK((same || at < 2 * page));
      unseen += same ? 0 : 1;
      continue;
    }
    ++named;
    CHECK_THAT(checked.out + checked.err, Contains("data.mdb") || Contains("problem"));
  }
  CHECK(named > 0);
  fmt::print("{} bits flipped in pages, {} named, {} changed rows unseen\n", 40 * effort(), named, unseen);
}

TEST_CASE("an unreadable item does not block its lineage, and its delivery can be repeated") {
  const auto damaged = GENERATE(store::table::items, store::table::bodies);
  sample_server sample;
  const item_id first =
      store::id_ending(rows_in(sample, store::table::by_lineage, key_of(webhooks, site)).front().key);
  flip(sample, rows_in(sample, damaged, key_of(first)).front(), -10);
  CHECK_THAT(on_store(sample, {"check"}).out,
             Contains("item " + to_string(first)) && Contains("delivery first"));

  sample.restart();
  CHECK_THAT(sample.get("/v1/items/" + to_string(first) + "/body").text("/detail"), Contains("is damaged"));
  const auto payloads = [&] {
    std::string seen;
    for (reply next = claim(sample); !next.text("/items/0").empty(); next = claim(sample)) {
      if (next.text("/items/0/key") == site.value) seen += next.text("/items/0/payload");
      REQUIRE(finish(sample, next).status == 200);
    }
    return seen;
  };
  CHECK(payloads() == "[2.0]");
  sample.await_log("run headway check");
  CHECK(sample.post("/v1/lanes/webhooks/items", R"({"key":"site","delivery_id":"first","payload":[1.0]})")
            .text("/status") == "queued");
  CHECK(payloads() == "[1.0]");

  sample.stop();
  require_repair(sample);
}

TEST_CASE("damage to a lineage's record or its ready row strands no work") {
  const auto damaged = GENERATE(store::table::ready, store::table::lineages);
  // In the value, in the key's lane, and in the rest of the key.
  const int offset = GENERATE(-1, 1, 12);
  CAPTURE(name_of(damaged), offset);
  sample_server sample;
  flip(sample, rows_in(sample, damaged, key_of(webhooks, site)).front(), offset);
  sample.restart();
  CHECK(claim(sample, "webhooks", 10).json().at("items").as_array().size() == 3);
  sample.await_log("run headway check");
}

TEST_CASE("an item that damage hides from its lineage is logged, and a repair brings it back") {
  sample_server sample;
  flip(sample, rows_in(sample, store::table::by_lineage, key_of(webhooks, site)).back(), 12, 4);
  sample.restart();
  REQUIRE(finish(sample, claim(sample, "webhooks", 10)).status == 200);
  sample.await_log("of site in lane webhooks are damaged");

  CHECK_THAT(on_store(sample, {"check", "--repair"}).err, Contains("in use by another server"));
  sample.stop();
  require_repair(sample);
  sample.restart();
  CHECK(claim(sample).text("/items/0/payload") == "[2.0]");
  CHECK(sample.state(id_of(sample, "processing")) == "processing");
}

TEST_CASE("a damaged page of the journal is named, and a repair finds all the work again") {
  const auto pages = [](const server& of) {
    return store::open_lmdb(of.folder() / "data", 0, store::open_mode::read)
        ->read()
        ->scan(store::table::meta, {.from = "~\x80", .limit = 1000});
  };
  sample_server sample;
  sample.reset("killed");
  const std::vector<store::entry> journal = pages(sample);
  REQUIRE(journal.size() > 10);
  for (std::size_t n = 0; n < journal.size(); n += effort() > 1 ? 1 : 5) {
    CAPTURE(n);
    sample.reset("killed");
    flip(sample, journal[n].value, 0);
    sample.restart();
    CHECK_THAT(sample.process().err(), Contains("run headway check"));
    sample.stop();
    require_repair(sample);
    sample.restart();
    CHECK(claim(sample, "webhooks", 10).json().at("items").as_array().size() == 3);
    REQUIRE(sample.post("/v1/lanes/publications/resume").status == 200);
    CHECK(claim(sample, "publications", 10).json().at("items").as_array().size() == 2);
    sample.kill();
  }
}

TEST_CASE("a body whose key is damaged is never served as another item's") {
  sample_server sample;
  const std::vector<store::entry> bodies = rows_in(sample, store::table::bodies);
  const store::entry& last = bodies.back();
  const std::array swapped{store::row{store::table::bodies, last.key, bodies.front().value}};
  REQUIRE(store::open({sample.folder() / "data", 1 << 30})->write(swapped));
  sample.restart();
  CHECK(sample.get("/v1/items/" + to_string(store::id_ending(last.key)) + "/body").text("/code") ==
        "damaged");
}

TEST_CASE("a server does not start on a damaged lane or sequence, and does after a repair") {
  const auto [damaged, key, name] = GENERATE(table<store::table, std::string, std::string>(
      {{store::table::lanes, "publications", "lane publications"},
       {store::table::meta, "sequence", "the store's sequence"}}));
  sample_server sample;
  flip(sample, rows_in(sample, damaged, key).front(), -1);
  CHECK_THAT(on_store(sample, {"serve"}).err, Contains(name + " is damaged"));
  require_repair(sample);
  sample.restart();
  CHECK(sample.get("/v1/lanes/publications").number("/depth/pending") == 2);
  CHECK(std::stoll(enqueue(sample).text("/id")) > std::stoll(id_of(sample, "p2.3.900")));
}

TEST_CASE("a truncated, emptied, missing or foreign file is named, and never a fresh start") {
  sample_server sample;
  const std::filesystem::path file = data_file(sample);
  using harm = std::function<void()>;
  const std::vector<std::pair<std::string, harm>> cases{
      {"is truncated", [&] { resize_file(file, std::size_t{5} * 4096); }},
      {"is damaged", [&] { resize_file(file, 100); }},
      {"is empty", [&] { resize_file(file, 0); }},
      {"is missing", [&] { remove(file); }},
      {"is damaged", [&] { write_file(file, std::string(file_size(file), '\0')); }},
      {"has no table", [&] { flip(sample, "by_lineage", 3); }}};
  for (const auto& [message, apply] : cases) {
    sample.reset();
    apply();
    for (const char* command : {"serve", "check"}) {
      const run_result refused = on_store(sample, {command});
      CHECK(refused.status == 1);
      CHECK_THAT(refused.err, Contains("data.mdb " + message));
    }
    CHECK(on_store(sample, {"restore", sample_folder() / "backup", "--replace"}).status == 0);
    require_sound(sample);
  }
}

TEST_CASE("a file that is cut short under a running server ends it with a message") {
  const server running;
  running.push({});
  resize_file(data_file(running), std::size_t{2} * 4096);
  // Retention reads the store every few seconds.
  const run_result ended = running.process().wait();
  CHECK(ended.status == 1);
  CHECK_THAT(ended.err, Contains("data.mdb is damaged"));
}

}  // namespace
}  // namespace headway::test
