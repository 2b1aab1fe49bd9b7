// Holds this release to the stored sample.
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "store/format/rows.hpp"
#include "store/meta.hpp"
#include "store/open.hpp"
#include "tests/system/durability/sample.hpp"
#include "tests/system/durability/steps.hpp"

namespace headway::test {
namespace {

/// An answer may have gained fields since.
void check_recorded_items(const server& on, std::string_view but_for_state = {}) {
  const boost::json::value recorded = boost::json::parse(read_file(sample_folder() / "items.json"));
  REQUIRE(recorded.at("items").as_array().size() == 11);
  for (const boost::json::value& then : recorded.at("items").as_array()) {
    if (then.at("state").as_string() == but_for_state) continue;
    const boost::json::value now = on.item(then.at("id").as_string().c_str()).json();
    for (const auto& field : then.as_object())
      CHECK(serialize(now.at(field.key())) == serialize(field.value()));
  }
}

TEST_CASE("the stored sample of the format opens with all its content") {
  sample_server sample;
  sample.reset(GENERATE("stopped", "killed"));
  require_sound(sample);
  sample.restart();
  check_recorded_items(sample);
  for (const auto& [state, name] : enumerators<item_state>)
    CHECK(sample.state(sample.id_of(std::string{name})) == name);
  CHECK(sample.get("/v1/items/" + sample.id_of("pending") + "/body").body ==
        pull_request{.head = "pending"}.json());
  CHECK(sample.get("/v1/lanes/webhooks").number("/totals/queued") == 10);
  CHECK(sample.get("/v1/lanes/publications").text("/paused") == "true");

  // The mark covers a late push, and the lease still holds.
  const std::string late = sample.push({.head = "late", .second = 4, .number = 1});
  const reply batch = claim(sample, "webhooks", 10);
  CHECK(batch.json().at("items").as_array().size() == 3);
  CHECK(batch.text("/items/2/payload") == "[1.0]");
  CHECK(sample.state(late) == "superseded");
  const reply leased{{.body = read_file(sample_folder() / "claim.json")}};
  CHECK(finish(sample, leased).status == 200);

  // The fence, an alias and an imported key are all remembered.
  CHECK(publish(sample, 1, 4).text("/status") == "superseded");
  CHECK(publish(sample, 1, 5, 2).text("/status") == "deduplicated");
  CHECK(publish(sample, 2, 3, 901).text("/status") == "duplicate");
  CHECK(
      sample.post("/v1/lanes/publications/import", R"({"legacy_key":"acme/app#3@publish:7:2","payload":{}})")
          .number("/skipped") == 1);
  require_sound(sample);
}

TEST_CASE("the stored sample of a backup restores") {
  sample_server sample;
  REQUIRE(on_store(sample, {"restore", sample_folder() / "backup", "--replace"}).status == 0);
  sample.restart();
  check_recorded_items(sample, "processing");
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
