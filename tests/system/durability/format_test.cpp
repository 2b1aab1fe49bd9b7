// What a release has stored opens in this one.
#include <csignal>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "store/backup/backup_file.hpp"
#include "store/format/rows.hpp"
#include "store/meta.hpp"
#include "store/open.hpp"
#include "store/upgrade.hpp"
#include "tests/system/durability/disk.hpp"
#include "tests/system/durability/sample.hpp"
#include "tests/system/durability/steps.hpp"

namespace headway::test {
namespace {

/// An answer may have gained fields since.
void check_recorded_items(const server& on, const std::filesystem::path& recorded_in,
                          std::string_view but_for_state = {}) {
  const boost::json::value recorded = boost::json::parse(read_file(recorded_in / "items.json"));
  REQUIRE(recorded.at("items").as_array().size() >= 11);
  for (const boost::json::value& then : recorded.at("items").as_array()) {
    if (then.at("state").as_string() == but_for_state) continue;
    const boost::json::value now = on.item(then.at("id").as_string().c_str()).json();
    for (const auto& field : then.as_object())
      CHECK(serialize(now.at(field.key())) == serialize(field.value()));
  }
}

void check_what_came_with_format_2(const server& sample) {
  const std::string printed =
      sample.get("/v1/items?repository=acme/first&state=completed").text("/items/0/id");
  CHECK(sample.get("/v1/items/" + printed + "/output").body == "planned");
  CHECK_THAT(sample.get("/v1/lanes/webhooks/groups").body, Contains(R"("max_running":3)"));
  CHECK(sample.hook(push_to("acme/second")).text("/key") == "github:acme/first#1");
  until([&] { return sample.get("/v1/items?lane=told").text("/items/0/action") == "completed"; });
}

void check_whole_sample(const server& sample, int format, const std::filesystem::path& recorded_in) {
  check_recorded_items(sample, recorded_in);
  for (const auto& [state, name] : enumerators<item_state>)
    if (state != item_state::skipped) CHECK(sample.state(id_of(sample, std::string{name})) == name);
  CHECK(sample.get("/v1/items/" + id_of(sample, "pending") + "/body").body ==
        pull_request{.head = "pending"}.json());
  CHECK(sample.get("/v1/lanes/webhooks").number("/totals/queued") == (format == 1 ? 10 : 11));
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
  if (format >= 2) check_what_came_with_format_2(sample);
  require_sound(sample);
}

std::int64_t format_of(const store::location& where) {
  const auto opened = store::open(where, store::open_mode::read);
  return store::view{*opened}.find_meta(store::format_key).value();
}

TEST_CASE("a released data folder opens with all its content, and is upgraded") {
  const int format = GENERATE(1, 2);
  sample_server sample{format};
  sample.reset(GENERATE("stopped", "killed"));
  require_sound(sample);
  CHECK(format_of({sample.folder() / "data", 1 << 30}) == format);
  sample.restart();
  CHECK(format_of({sample.folder() / "data", 1 << 30}) == store::format_version);
  check_whole_sample(sample, format, sample_folder(format));
}

TEST_CASE("a released database opens with all its content, and is upgraded") {
  const int format = GENERATE(1, 2);
  const std::string database = shared_postgres().new_database();
  const program load{
      {"pg_restore", "--no-owner", "--dbname", database, sample_folder(format) / "postgres/dump"}};
  REQUIRE(load.wait().status == 0);
  CHECK(format_of({.url = database}) == format);
  const temp_folder copies;
  const auto released = store::open({.url = database}, store::open_mode::read);
  store::meter unheard;
  CHECK(store::write_backup(*released->read(), copies.path() / "backup", unheard).rows.damaged == 0);
  const server sample{{.toml = sample_settings(), .store = database}};
  check_whole_sample(sample, format, sample_folder(format) / "postgres");
  CHECK(format_of({.url = database}) == store::format_version);
}

TEST_CASE("the upgrade survives a power cut before and after each of its writes") {
  const int format = GENERATE(1, 2);
  sample_server sample{format};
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
    check_recorded_items(sample, sample_folder(format));
    if (format >= 2) check_what_came_with_format_2(sample);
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

/// Takes from the items all that format 2 did not keep of whose they are.
void forget_provenance(const server& stopped) {
  const auto opened = store::open({stopped.folder() / "data", 1 << 30});
  std::vector<store::row> rows;
  opened->read()->walk(store::table::items, [&](std::string_view key, std::string_view value) {
    auto x = store::decode<item>(key, value);
    x.has_provenance = x.facts.is_public = false;
    x.facts.origin = head_origin::none;
    x.facts.fork_owner = {};
    x.facts.commenter.reset();
    rows.push_back(store::row_of(store::table::items, std::string{key}, x));
  });
  REQUIRE(opened->write(rows));
}

TEST_CASE("what a stranger left waiting before the upgrade does not start after it") {
  server on{server_options{.store = ""}};
  const auto send = [&on](const std::string& event, const std::string& fields) {
    return on.hook(R"({"repository":{"full_name":"acme/app","private":false},)" + fields + "}", event)
        .text("/id");
  };
  const auto open = [&send](const std::string& number, const std::string& owner) {
    return send("pull_request", R"("action":"opened","pull_request":{"number":)" + number +
                                    R"(,"head":{"sha":"A","repo":{"full_name":")" + owner + R"(/app"}}})");
  };
  const std::string own = open("1", "acme");
  const std::string fork = open("2", "guest");
  const std::string comment = send(
      "issue_comment",
      R"("action":"created","issue":{"number":1,"pull_request":{}},"comment":{"user":{"login":"guest"}})");
  REQUIRE(on.stop() == 0);
  forget_provenance(on);

  const bool source_is_gone = GENERATE(false, true);
  on.restart({.toml = source_is_gone
                          ? "[sources.other]\nprovider = \"github\"\nsecret = \"0123456789abcdef\"\n"
                          : ""});
  const run_result worked = on.run({"work", "--drain", "--", "true"});
  CHECK(on.state(own) == (source_is_gone ? "skipped" : "completed"));
  for (const std::string& id : {fork, comment}) {
    CHECK(on.item(id).text("/reason") == "untrusted");
    CHECK_THAT(worked.err, Contains("`headway retry " + id + " --force`"));
  }
  require_sound(on);
}

TEST_CASE("a writer's comment after the upgrade takes its head from what ran before it") {
  server on{server_options{.store = ""}};
  const std::string about = R"({"repository":{"full_name":"acme/app","private":false},)";
  REQUIRE(on.hook(about + R"("action":"opened","pull_request":{"number":1,"head":{"sha":"A"}}})").status ==
          202);
  REQUIRE(finish(on, claim(on)).status == 200);
  REQUIRE(on.stop() == 0);
  forget_provenance(on);
  on.restart();
  const std::string comment = on.hook(about + R"("action":"created","issue":{"number":1,"pull_request":{}},)"
                                              R"("comment":{"user":{"login":"acme"}}})",
                                      "issue_comment")
                                  .text("/id");
  REQUIRE(on.run({"work", "--drain", "--", "true"}).status == 0);
  CHECK(on.state(comment) == "completed");
  CHECK(on.item(comment).text("/head") == "A");
}

TEST_CASE("a released backup restores, and so does this release's backup of a released store") {
  const int format = GENERATE(1, 2);
  sample_server sample{format};
  REQUIRE(on_store(sample, {"backup", "own"}).status == 0);
  const std::filesystem::path backup = GENERATE(true, false) ? "own" : sample_folder(format) / "backup";
  REQUIRE(on_store(sample, {"restore", backup, "--replace"}).status == 0);
  sample.restart();
  check_recorded_items(sample, sample_folder(format), "processing");
  if (format >= 2) check_what_came_with_format_2(sample);
}

TEST_CASE("the upgrade keeps the charts, and leaves among the notes only what belongs there") {
  const sample_server sample{2};
  const auto opened = store::open({sample.folder() / "data", 1 << 30});
  const std::array left_by_going_back{store::row_of(store::table::limits, "stale", 0L)};
  REQUIRE(opened->write(left_by_going_back));
  store::upgrade(*opened);
  store::view stored{*opened};
  std::int64_t queued = 0;
  for (const chart_hour& hour : stored.charts())
    for (const auto& [at, step] : hour.steps)
      queued += hour.lane.value == "webhooks" ? step.totals[total::queued] : 0;
  CHECK(queued == 11);
  CHECK(stored.rows().size_of(store::table::limits) == 1);
  CHECK(stored.rows().size_of(store::table::notes) == 1);
  CHECK(stored.find_note("uptime"));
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
