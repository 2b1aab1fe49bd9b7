#include <csignal>

#include "store/backup/backup_file.hpp"
#include "store/format/keys.hpp"
#include "store/format/rows.hpp"
#include "store/open.hpp"
#include "store/view.hpp"
#include "tests/system/durability/disk.hpp"
#include "tests/system/durability/sample.hpp"
#include "tests/system/durability/steps.hpp"
#include "tests/system/durability/traffic.hpp"

namespace headway::test {
namespace {

void back_up(const server& of, std::vector<std::string> flags = {}) {
  flags.insert(flags.begin(), {"backup", "copy"});
  const run_result made = on_store(of, flags);
  INFO(made.err);
  REQUIRE(made.status == 0);
}

void restore(server& of) {
  of.stop();
  const run_result restored = on_store(of, {"restore", "copy", "--replace"});
  INFO(restored.err);
  REQUIRE(restored.status == 0);
  require_sound(of);
  of.restart();
}

TEST_CASE("a backup from a second container names the cause and the remedy") {
  const auto contained = [](std::vector<std::string> argv) {
    argv.insert(argv.begin(), {"unshare", "--map-root-user", "--pid", "--kill-child"});
    return argv;
  };
  if (program{contained({"true"})}.wait().status != 0) {
    WARN("this system allows no namespaces");
    return;
  }
  const temp_folder folder;
  const program first{
      contained(headway_with({"serve", "--listen", "127.0.0.1:0", "--api-listen", "127.0.0.1:0"})),
      {.folder = folder.path()}};
  until([&] { return first.err().contains("API on"); });
  const run_result second =
      program{contained(headway_with({"backup", "copy"})), {.folder = folder.path()}}.wait();
  CHECK(second.status == 1);
  CHECK_THAT(second.err, Catch::Contains("second container") && Catch::Contains("docker compose exec"));
}

TEST_CASE("a backup under load is of one moment, and has all that was acknowledged before it") {
  server running;
  traffic load{running, 1};
  std::string before;
  load.run([&] {
    until([&] { return load.acknowledged() >= 100; });
    before = enqueue(running, "[1]").text("/id");
    back_up(running);
    require_sound(running);
  });
  load.drain_and_audit();
  CHECK(load.broken_promises().empty());

  // A restore would mend a backup that mixes two moments, so its rows are checked as they are.
  const temp_folder raw;
  {
    store::meter unheard;
    const auto into = store::open({raw.path(), 1 << 30});
    store::loader rows{*into};
    store::read_backup(
        running.folder() / "copy", [&](store::row next) { rows.add(std::move(next)); }, unheard);
    rows.finish();
  }
  CHECK(run_headway({"check", "--data", raw.path()}).out == "The store is sound.\n");

  restore(running);
  CHECK(running.get("/v1/items/" + before + "/body").body == "[1]");
  CHECK(running.get("/v1/lanes/webhooks").number("/depth/processing") == 0);
}

TEST_CASE("a restore voids leases, and gives their attempts back") {
  server running;
  const std::string id = running.push({});
  REQUIRE(publish(running, 7, 1, 900).status == 202);
  const reply review = claim(running);
  const reply publication = claim(running, "publications");
  REQUIRE(publish(running, 7, 1, 901).text("/status") == "deduplicated");
  back_up(running, {"--fast"});
  restore(running);

  CHECK(finish(running, review).text("/code") == "lease_lost");
  CHECK(finish(running, publication).text("/code") == "lease_lost");
  const reply again = claim(running);
  CHECK(again.text("/items/0/id") == id);
  CHECK(again.number("/items/0/attempts") == 1);
  CHECK(claim(running, "publications").number("/items/0/payload/run") == 901);
}

TEST_CASE("a run that was cancelled fails at a restore, and that is told", "[every-store]") {
  server running{
      GENERATE(as<std::string>{}, "[lanes.webhooks]\noutcomes = 'told'\n[lanes.told]", "[lanes.webhooks]")};
  const std::string id = running.push({"A", 1});
  claim(running);
  const std::string behind = running.push({"A", 2, "labeled"});
  REQUIRE(running.post("/v1/items/" + id + "/cancel", R"({"running":true})").status == 200);
  back_up(running);
  restore(running);

  CHECK(running.state(id) == "failed");
  CHECK(running.item(id).text("/cancelled") == "true");
  CHECK(running.get("/v1/lanes/webhooks").number("/totals/failed") == 1);
  if (running.get("/v1/lanes/told").status == 200)
    until([&] { return running.get("/v1/items?lane=told").text("/items/0/action") == "failed"; });
  CHECK(claim(running).text("/items/0/id") == behind);
}

TEST_CASE("a lineage whose lease a restore voids stays in its group", "[every-store]") {
  server running{"[lanes.webhooks]\ngroup = '{owner}'"};
  const std::string id = running.push({});
  claim(running);
  running.put("/v1/lanes/webhooks/groups/acme", R"({"paused":true})");
  back_up(running);
  restore(running);

  CHECK(claim(running).text("/items") == "[]");
  CHECK(running.get("/v1/lanes/webhooks/groups").number("/groups/0/waiting") == 1);
  running.put("/v1/lanes/webhooks/groups/acme", R"({"paused":false})");
  CHECK(claim(running).text("/items/0/id") == id);
}

TEST_CASE("check finds a lineage that has forgotten what its items say, and a repair mends it") {
  using harm = void (*)(lineage_record&);
  const auto [message, spoil] = GENERATE(table<std::string, harm>(
      {{"waits outside its group", [](lineage_record& x) { x.next->group.clear(); }},
       {"miscounts what waits in its group", [](lineage_record& x) { x.next->waiting = 0; }},
       {"0 waiting, and has 1, 1 and 1", [](lineage_record& x) { x.waiting = 0; }},
       {"ignores its items' priorities", [](lineage_record& x) { x.has_priorities = false; }},
       {"has lost its group", [](lineage_record& x) { x.group.clear(); }}}));
  server running;
  REQUIRE(
      running.post("/v1/lanes/webhooks/items", R"({"key":"k","payload":1,"group":"acme","priority_ms":5})")
          .status == 202);
  running.stop();
  {
    const auto opened = store::open({running.folder() / "data", 1 << 30});
    store::lineage_change change{{"webhooks"}, {"k"}};
    change.after = change.before = store::view{*opened}.record_of(change.lane, change.key);
    spoil(change.after.value());
    std::vector<store::row> rows;
    store::append_rows(rows, change);
    store::normalise(rows);
    REQUIRE(opened->write(rows));
  }
  CHECK_THAT(on_store(running, {"check"}).out, Contains(message));
  CHECK(on_store(running, {"check", "--repair"}).status == 0);
  require_sound(running);
}

TEST_CASE("no id or revision is used twice, however often one backup is restored") {
  server running;
  running.push({});
  REQUIRE(finish(running, claim(running), "release").status == 200);
  back_up(running);

  std::int64_t last_id = 0;
  std::int64_t last_revision = 0;
  for (int life = 0; life < 3; ++life) {
    const std::int64_t revision = claim(running).number("/items/0/lease_revision");
    const std::int64_t id = std::stoll(enqueue(running).text("/id"));
    CHECK(revision > std::exchange(last_revision, revision));
    CHECK(id > std::exchange(last_id, id));
    restore(running);
  }
  CHECK(last_id < std::int64_t{1} << 53);
}

TEST_CASE("a restore replaces a store only when told to, and keeps the earlier file") {
  server running;
  back_up(running);
  const std::string id = running.push({});
  CHECK_THAT(on_store(running, {"restore", "copy", "--replace"}).err, Contains("in use by another server"));
  running.stop();
  CHECK_THAT(on_store(running, {"restore", "copy"}).err, Contains("add --replace"));
  CHECK(on_store(running, {"restore", "copy", "--replace", "--dry-run"}).status == 0);
  CHECK(on_store(running, {"restore", "copy", "--data", "elsewhere"}).status == 0);
  running.restart();
  CHECK(running.state(id) == "pending");

  restore(running);
  CHECK(running.item(id).status == 404);
  running.stop();
  for (const auto& file : std::filesystem::directory_iterator{running.folder() / "data"})
    if (file.path().filename().string().starts_with("data.mdb.replaced-")) rename(file, data_file(running));
  running.restart();
  CHECK(running.state(id) == "pending");
}

TEST_CASE("a damaged, cut or foreign backup is refused before anything is written") {
  const sample_server sample;
  const std::string store_before = read_file(data_file(sample));
  const std::string whole = read_file(sample_folder() / "backup");
  std::vector<std::string> spoilt{"", "{}", whole + '\n', whole.substr(0, whole.size() - 13)};
  std::mt19937 luck{1};
  for (int n = 0; n < 8 * effort(); ++n) {
    spoilt.push_back(whole.substr(0, luck() % whole.size()));
    spoilt.emplace_back(whole)[luck() % (n % 2 == 0 ? whole.size() : 48)] ^= 4;
  }
  for (const std::string& bytes : spoilt) {
    write_file(sample.folder() / "copy", bytes);
    const run_result refused = on_store(sample, {"restore", "copy", "--replace"});
    CHECK(refused.status == 1);
    CHECK_THAT(refused.err,
               Contains("copy is damaged") || Contains("copy is not a file that headway backup wrote"));
  }
  CHECK((read_file(data_file(sample)) == store_before));
}

TEST_CASE("a backup that fails or loses power leaves the earlier one whole") {
  const sample_server sample;
  back_up(sample);
  const std::string earlier = read_file(sample.folder() / "copy");
  disk under;
  const auto attempt = [&] { return on_store(sample, {"backup", "copy"}, {.variables = under.variables()}); };

  under.leave_room(1000);
  CHECK_THAT(attempt().err, Contains("cannot write copy: No space left"));
  under.controls().limited = false;
  under.fail_next(disk_call::sync, EIO);
  CHECK_THAT(attempt().err, Contains("cannot sync copy"));
  CHECK(!exists(sample.folder() / "copy.partial"));

  std::mt19937 luck{1};
  int status = -1;
  for (int call = 1; status != 0; ++call) {
    REQUIRE((read_file(sample.folder() / "copy") == earlier));
    under.controls().dies_in = call;
    status = attempt().status;
    REQUIRE((status == 0 || status == 128 + SIGKILL));
    under.cut_power(0.5, luck);
  }
  CHECK(on_store(sample, {"restore", "copy", "--dry-run"}).status == 0);
}

TEST_CASE("a backup overwrites nothing but a backup, and makes no store") {
  const sample_server sample;
  CHECK_THAT(on_store(sample, {"backup", "data/data.mdb"}).err, Contains("exists and is not a backup"));
  CHECK_THAT(on_store(sample, {"backup", "data"}).err, Contains("exists and is not a backup"));
  CHECK_THAT(on_store(sample, {"backup", "copy", "--data", "typo"}).err,
             Contains("there is no store in typo"));
  CHECK(!exists(sample.folder() / "typo"));
  require_sound(sample);
}

TEST_CASE("a backup of a damaged store fails, but keeps what is sound") {
  sample_server sample;
  const std::array junk{store::row{store::table::items, store::key_of(item_id{999}), "junk"}};
  REQUIRE(store::open({sample.folder() / "data", 1 << 30})->write(junk));
  const run_result made = on_store(sample, {"backup", "copy"});
  CHECK(made.status == 1);
  CHECK_THAT(made.err, Contains("leaves out 1 damaged row"));
  restore(sample);
  CHECK(sample.state(id_of(sample, "parked")) == "parked");
}

TEST_CASE("no server starts on a restore that did not finish") {
  server running;
  std::mt19937 luck{1};
  REQUIRE(enqueue(running, noise(2'000'000, luck)).status == 202);
  back_up(running);
  running.stop();
  disk small;
  small.leave_room(1'000'000);
  CHECK_THAT(on_store(running, {"restore", "copy", "--replace"}, {.variables = small.variables()}).err,
             Contains("free disk space"));
  for (const char* command : {"serve", "check"})
    CHECK_THAT(on_store(running, {command}).err, Contains("the store is incomplete"));
}

}  // namespace
}  // namespace headway::test
