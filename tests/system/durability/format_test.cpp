// What a release has stored opens in this one.
#include <csignal>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "store/format/rows.hpp"
#include "store/meta.hpp"
#include "store/open.hpp"
#include "tests/system/durability/disk.hpp"
#include "tests/system/durability/sample.hpp"
#include "tests/system/durability/steps.hpp"

namespace headway::test {
namespace {

/// An answer may have gained fields since.
void check_recorded_items(const server& on, const std::filesystem::path& recorded_in,
                          std::string_view but_for_state = {}) {
  const boost::json::value recorded = boost::json::parse(read_file(recorded_in / "items.json"));
  REQUIRE(recorded.at("items").as_array().size() == 11);
  for (const boost::json::value& then : recorded.at("items").as_array()) {
    if (then.at("state").as_string() == but_for_state) continue;
    const boost::json::value now = on.item(then.at("id").as_string().c_str()).json();
    for (const auto& field : then.as_object())
      CHECK(serialize(now.at(field.key())) == serialize(field.value()));
  }
}

void check_whole_sample(const server& sample, const std::filesystem::path& recorded_in) {
  check_recorded_items(sample, recorded_in);
  for (const auto& [state, name] : enumerators<item_state>)
    CHECK(sample.state(id_of(sample, std::string{name})) == name);
  CHECK(sample.get("/v1/items/" + id_of(sample, "pending") + "/body").body ==
        pull_request{.head = "pending"}.json());
  CHECK(sample.get("/v1/lanes/webhooks").number("/totals/queued") == 10);
  CHECK(sample.get("/v1/lanes/publications").text("/paused") == "true");

  // The mark covers a late push, and the lease still holds.
  const std::string late = sample.push({.head = "late", .second = 4, .number = 1});
  const reply batch = claim(sample, "webhooks", 10);
  CHECK(batch.json().at("items").as_array().size() == 3);
  CHECK(batch.text("/items/2/payload") == "[1.0]");
  CHECK(sample.state(late) == "superseded");
  sample.push({.head = "next", .second = 3, .number = 2});
  CHECK(claim(sample).text("/items/0/last_completed_head") == "completed");
  const reply leased{{.body = read_file(recorded_in / "claim.json")}};
  CHECK(finish(sample, leased).status == 200);

  CHECK(sample.hook(pull_request{.head = "parked", .number = 4}.json(), "pull_request", "parked")
            .text("/status") == "duplicate");

  // The fence, an alias and an imported key are all remembered.
  CHECK(publish(sample, 1, 4).text("/status") == "superseded");
  CHECK(publish(sample, 1, 5, 2).text("/status") == "deduplicated");
  CHECK(publish(sample, 2, 3, 901).text("/status") == "duplicate");
  CHECK(
      sample.post("/v1/lanes/publications/import", R"({"legacy_key":"acme/app#3@publish:7:2","payload":{}})")
          .number("/skipped") == 1);
  require_sound(sample);
}

std::int64_t format_of(const store::location& where) {
  const auto opened = store::open(where, store::open_mode::read);
  return store::view{*opened}.find_meta(store::format_key).value();
}

TEST_CASE("a data folder of format 1 opens with all its content, and is upgraded") {
  sample_server sample;
  sample.reset(GENERATE("stopped", "killed"));
  require_sound(sample);
  CHECK(format_of({sample.folder() / "data", 1 << 30}) == 1);
  sample.restart();
  CHECK(format_of({sample.folder() / "data", 1 << 30}) == store::format_version);
  check_whole_sample(sample, sample_folder());
}

TEST_CASE("a database of format 1 opens with all its content, and is upgraded") {
  const std::string database = shared_postgres().new_database();
  const program load{{"pg_restore", "--no-owner", "--dbname", database, sample_folder() / "postgres/dump"}};
  REQUIRE(load.wait().status == 0);
  CHECK(format_of({.url = database}) == 1);
  const server sample{{.toml = sample_settings(), .store = database}};
  check_whole_sample(sample, sample_folder() / "postgres");
  CHECK(format_of({.url = database}) == store::format_version);
}

TEST_CASE("the upgrade survives a power cut before and after each of its writes") {
  sample_server sample;
  std::mt19937 luck{1};
  int cuts = 0;
  for (bool upgraded = false; !upgraded; ++cuts) {
    sample.reset("killed");
    disk under;
    under.controls().dies_in = cuts + 1;
    const auto starting =
        sample.spawn({"serve", "--config", "headway.toml"}, {.variables = under.variables()});
    until([&] { return !starting->running() || starting->err().contains("now has format"); });
    upgraded = starting->running();
    starting->signal(SIGKILL);
    starting->wait();
    under.cut_power(0.5, luck);
    sample.restart();
    check_recorded_items(sample, sample_folder());
    sample.kill();
    require_sound(sample);
  }
  CHECK(cuts > 4);
}

TEST_CASE("after the upgrade, revisions are above a fence that format 1 let get ahead of them") {
  server on;
  on.put("/v1/lanes/publications/fence", R"({"key":"acme/app#7","lease_revision":500,"claim_generation":1})");
  on.stop();
  const std::array as_released{store::meta_row(store::format_key, 1),
                               store::meta_row(store::sequence_key, 9)};
  REQUIRE(store::open({on.folder() / "data", 1 << 30})->write(as_released));
  on.restart();
  on.push({});
  CHECK(claim(on).number("/items/0/lease_revision") > 500);
}

TEST_CASE("a backup of format 1 restores") {
  sample_server sample;
  REQUIRE(on_store(sample, {"restore", sample_folder() / "backup", "--replace"}).status == 0);
  sample.restart();
  check_recorded_items(sample, sample_folder(), "processing");
}

TEST_CASE("a store of a newer format is named, and left untouched") {
  const sample_server sample;
  const std::array newer{store::meta_row(store::format_key, store::format_version + 1)};
  REQUIRE(store::open({sample.folder() / "data", 1 << 30})->write(newer));
  const std::string before = read_file(data_file(sample));

  using words = std::vector<std::string>;
  for (const words& command : {words{"serve"}, words{"check", "--repair"}, words{"backup", "copy"}}) {
    const run_result refused = on_store(sample, command);
    CHECK(refused.status == 1);
    CHECK_THAT(refused.err, Contains("the store has format " + std::to_string(store::format_version + 1)));
  }
  CHECK((read_file(data_file(sample)) == before));
}

}  // namespace
}  // namespace headway::test
