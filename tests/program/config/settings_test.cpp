#include "tools/headway/config/settings.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "tests/support/program.hpp"
#include "tests/support/temp_folder.hpp"

namespace headway::config {
namespace {

using namespace std::chrono_literals;
using Catch::Contains;
namespace fs = std::filesystem;

settings loaded_from(std::string_view toml, flags given = {}) {
  const test::temp_folder folder;
  given.config = folder.path() / "headway.toml";
  test::write_file(given.config, toml);
  return load(given);
}

TEST_CASE("every setting reaches its field") {
  const settings all = loaded_from(R"(
    data = "here"
    listen = "0.0.0.0:1"
    api_listen = "[::1]:2"
    api_token = ["new", "old"]
    max_body = "1.5 MiB"
    max_store = "2GB"
    max_connections = 100
    max_buffered = 8388608
    log_format = "JSON"
    log_level = "debug"
    [tokens.runners]
    secret = "runner"
    scopes = ["read", "metrics"]
    lanes = ["out"]
    [sources.hub]
    secret = ["one", "two"]
    lane = "work"
    replaceable = ["Push"]
    barriers = ["issue_comment.created"]
    ignore = "star"
    drafts = "plain"
    routes = [{ events = ["check_run"], lane = "bot" }]
    verify_head = true
    api = { url = "https://ghe.test/api/v3", token = "t", timeout = "2s" }
    head_reconciler = { repositories = ["a/b"], interval = "1m", grace = "9s", max_pages = 3, report_only = true }
    [sources.standard]
    lane = "work"
    key = "/id"
    version = "/n"
    [lanes.work]
    order = "arrival"
    max_attempts = 2
    lease = "100ms"
    max_runtime = "1h"
    retry_delay = "2s"
    retry_delay_max = "3s"
    debounce = "4s"
    debounce_max = "5s"
    retention = "6d"
    remember = "7d"
    command = ["plan", "--all"]
    concurrency = 8
    timeout = "9m"
    grace = "1s"
    cancel_stale = true
    batch = 10
    [lanes.out]
    kind = "publication"
    legacy_keys_until = 2027-06-30T02:00:00+02:00
    [lanes.bot.forward]
    url = "http://bot:3000/hook"
    concurrency = 2
    timeout = "3s"
    hold = "4s"
    idle = { url = "http://bot:3000/status", busy = "/n", closing = "/c", interval = "5s", timeout = "6s" }
  )");
  CHECK(std::tuple{all.data, to_string(all.listen), to_string(all.api_listen)} ==
        std::tuple{"here", "0.0.0.0:1", "[::1]:2"});
  CHECK(std::tuple{all.max_body, all.max_store, all.capacity.max_connections, all.capacity.max_buffered} ==
        std::tuple{1'572'864U, 2'000'000'000U, 100U, 8'388'608U});
  CHECK(std::tuple{all.log.format, all.log.level} ==
        std::tuple{cli::log_format::json, cli::log_level::debug});

  REQUIRE(all.tokens.size() == 3);
  CHECK(std::tuple{all.tokens[1].secret, all.tokens[1].scopes} ==
        std::tuple{"old", std::vector{http::scope::admin}});
  CHECK(all.tokens[2].scopes == std::vector{http::scope::read, http::scope::metrics});
  CHECK(all.tokens[2].lanes == std::vector<lane_name>{{"out"}});

  const http::source& hub = all.sources.at(0);
  using names = std::vector<std::string>;
  CHECK(std::tuple{hub.provider, hub.secrets, *hub.replaceable, hub.barriers, hub.ignore} ==
        std::tuple{"github", names{"one", "two"}, names{"push"}, names{"issue_comment.created"},
                   names{"star"}});
  CHECK(std::tuple{hub.drafts, hub.routes.at(0).lanes.at(0).value, hub.verify_head, hub.api->url,
                   hub.api->token, hub.api->timeout} ==
        std::tuple{http::draft_role::plain, "bot", true, "https://ghe.test/api/v3", "t", 2s});
  const auto& lap = *hub.head_reconciler;
  CHECK(std::tuple{lap.repositories, lap.interval, lap.grace, lap.max_pages, lap.report_only} ==
        std::tuple{names{"a/b"}, 1min, 9s, 3, true});
  const http::source& other = all.sources.at(1);
  CHECK(std::tuple{other.provider, other.pointers.key, other.pointers.version} ==
        std::tuple{"standard", "/id", "/n"});

  const lane_policy& p = all.lanes.at(0).policy;
  CHECK(std::tuple{p.order, p.max_attempts, p.lease, p.max_runtime, p.retry_delay, p.retry_delay_max,
                   p.debounce, p.debounce_max, p.retention, p.remember} ==
        std::tuple{lane_order::arrival, 2, 100ms, 1h, 2s, 3s, 4s, 5s, 6 * 24h, 7 * 24h});
  const auto& run = *all.lanes.at(0).command;
  CHECK(std::tuple{run.argv, run.concurrency, run.timeout, run.grace, run.cancel_stale, run.batch} ==
        std::tuple{names{"plan", "--all"}, 8, 9min, 1s, true, 10});
  CHECK(format_time(*all.lanes.at(1).policy.legacy_keys_until) == "2027-06-30T00:00:00.000Z");
  const auto& bot = *all.lanes.at(2).forward;
  CHECK(std::tuple{bot.url, bot.concurrency, bot.timeout, bot.hold} ==
        std::tuple{"http://bot:3000/hook", 2, 3s, 4s});
  CHECK(std::tuple{bot.idle->busy, bot.idle->closing, bot.idle->interval, bot.idle->timeout} ==
        std::tuple{"/n", "/c", 5s, 6s});
}

TEST_CASE("the default source exists only beside a coalescing lane named webhooks") {
  CHECK(load({}).lanes.size() == 2);
  CHECK(load({}).sources.at(0).name == "github");
  CHECK(loaded_from("[lanes.webhooks]").sources.size() == 1);
  CHECK(loaded_from("[lanes.other]").sources.empty());
  CHECK(loaded_from("[lanes.webhooks]\nkind = 'publication'").sources.empty());
  CHECK(loaded_from("[sources.forgejo]").sources.at(0).provider == "gitea");
}

TEST_CASE("a ceiling that is not given rises with what it caps") {
  const settings all = loaded_from("max_body = '200MiB'\n[lanes.a]\nretry_delay = '1h'\ndebounce = '5m'");
  CHECK(all.capacity.max_buffered == std::size_t{600} << 20U);
  CHECK(all.lanes.at(0).policy.retry_delay_max == 1h);
  CHECK(all.lanes.at(0).policy.debounce_max == 5min);
}

TEST_CASE("a mistake is named with its file, line and setting") {
  const auto [toml, message] = GENERATE(table<std::string, std::string>({
      {"\nlisen = 'a:1'", "2: lisen is not a setting; did you mean listen?"},
      {"[lane.a]", "1: lane is not a setting; did you mean lanes?"},
      {"[lanes.a]\nleese = '1s'", "2: lanes.a.leese is not a setting; did you mean lease?"},
      {"[lanes.a]\nmax_body = '1MiB'", "2: lanes.a.max_body is not a setting here; move it above"},
      {"[lanes.a.forward]\nulr = 'http://a'", "2: lanes.a.forward.ulr is not a setting; did you mean url?"},
      {"[lanes.a.forward]\nhold = '1s'", "1: lanes.a.forward.url is missing"},
      {"[lanes.a.forward]\nurl = 'bot:3000'", "2: lanes.a.forward.url is not a URL"},
      {"[lanes.a.forward]\nca_file = '/none'", "2: lanes.a.forward.ca_file is unusable"},
      {"[lanes.a]\nlease = 60", "2: lanes.a.lease must be a duration in quotes"},
      {"[lanes.a]\nretention = '3M'", "2: lanes.a.retention must be a duration in quotes"},
      {"[lanes.a]\nlease = '2d'", "2: lanes.a.lease must be at most 1d"},
      {"[lanes.a]\nmax_attempts = 0", "2: lanes.a.max_attempts must be a whole number from 1"},
      {"[lanes.a]\nkind = 'publications'",
       R"(2: lanes.a.kind cannot be "publications"; did you mean publication?)"},
      {"[lanes.a]\ncommand = 'plan --all'", "2: lanes.a.command must be a list"},
      {"[lanes.a]\nconcurrency = 2", "2: lanes.a.concurrency does nothing without a command"},
      {"[lanes.a]\ncommand = ['a']\nforward.url = 'http://a'",
       "2: lanes.a.command and forward would compete"},
      {"[lanes.a]\nlegacy_keys_until = 2027-06-30",
       "2: lanes.a.legacy_keys_until must be a date with its time"},
      {"[lanes]\nlease = '1s'", "2: lanes.lease belongs under a heading such as [lanes.NAME]"},
      {"[sources.'../a']", "1: sources.../a needs a name of"},
      {"[sources.a]\nlane = 'webhook'",
       "2: sources.a.lane needs the lane webhook, and there is no [lanes.webhook]; did you mean webhooks?"},
      {"[lanes.a]\noutcomes = 'b'\n[lanes.b]\noutcomes = 'a'", "2: lanes.a.outcomes leads back to this lane"},
      {"[lanes.a]\noutcomes = 'c'", "2: lanes.a.outcomes needs the lane c"},
      {"[lanes.a]\noutcomes = 'b'\n[lanes.b]\nkind = 'publication'",
       "2: lanes.a.outcomes must name a coalescing"},
      {"[lanes.a]\ncommand = ['true']\npublish_to = 'a'", "3: lanes.a.publish_to must name a lane with kind"},
      {"[lanes.a]\nrate = '100'", "2: lanes.a.rate must be a count"},
      {"[lanes.a.groups.'*']\nweight = 0", "2: lanes.a.groups.*.weight must be a whole number from 1"},
      {"[lanes.a]\ngroup = '{ownr}'", "2: lanes.a.group has the unknown part {ownr}; did you mean owner?"},
      {"[[lanes.a.rules]]\npriority = '-25h'", "2: lanes.a.rules[0].priority must be at least -1d"},
      {"[sources.a]\nlane = 'publications'", "2: sources.a.lane needs a coalescing lane"},
      {"[sources.a]\nroutes = [{ events = ['a'] }]", "2: sources.a.routes[0].lane is missing"},
      {"[sources.a]\nprovider = 'gitlub'", R"(2: sources.a.provider cannot be "gitlub"; did you mean git)"},
      {"[sources.a]\nignore = ['check_*']", R"(2: sources.a.ignore cannot list "check_*")"},
      {"[sources.a]\nsecret = ''", "2: sources.a.secret is empty"},
      {"[sources.a]\nsecret = []", "2: sources.a.secret is an empty list"},
      {"[sources.a]\nsecret = 'env:HEADWAY_UNSET'",
       "2: sources.a.secret needs the environment variable HEADWAY_UNSET"},
      {"[sources.a]\nsecret = 'file:/none'", "2: sources.a.secret needs /none, which cannot be read"},
      {"[sources.a]\nverify_head = true", "2: sources.a.verify_head needs credentials under [sources.a.api]"},
      {"[sources.a.api]\napp_id = 1\nprivate_key = 'hunter2!'",
       "3: sources.a.api.private_key must be the App's RSA key"},
      {"[sources.a.head_reconciler]\nrepositories = ['a/..']",
       "2: sources.a.head_reconciler.repositories must list"},
      {"[sources.a]\npoll = ['a/b']", "2: sources.a.poll needs credentials under [sources.a.api]"},
      {"[sources.a]\npoll = ['https://host/a/b']", "2: sources.a.poll must list"},
      {"[sources.a]\npoll = 'a/b'\nhead_reconciler.repositories = 'a/c'",
       "3: sources.a.head_reconciler.repositories is what poll lists"},
      {"[sources.standard]\nsecret = 'hunter2!'", "2: sources.standard.secret must be whsec_"},
      {"api_token = 'hunter2!'\n[tokens.a]\nsecret = 'hunter2!'",
       "3: tokens.a.secret is also the secret of api_token"},
      {"[tokens.a]\nscopes = ['work']", "1: tokens.a.secret is missing"},
      {"max_body = '32 MiBs'", "1: max_body must be a number and a unit"},
      {"max_buffered = '32MiB'", "1: max_buffered must be from 96 MiB"},
      {"listen = 8080", "1: listen must be HOST:PORT"},
      {"\n\napi_token = hunter2!", "3: not TOML"},
  }));
  CHECK_THROWS_WITH(loaded_from(toml), Contains("headway.toml:" + message) && !Contains("hunter2"));
}

TEST_CASE("keys that are deeper or longer than any setting are refused, however they are written") {
  const auto repeated = [](std::string_view part, int times) {
    std::string all;
    for (int n = 0; n < times; ++n) all += part;
    return all;
  };
  const std::string key = repeated(GENERATE("a.", "\"a\\\"\" . ", "''."), 30'000) + 'a';
  for (const std::string& toml : {key + " = 1", '[' + key + ']', "[[ " + key + " ]]", "x = {" + key + "=1}"})
    CHECK_THROWS_WITH(loaded_from('\n' + toml), Contains("2: a key has more than 16 parts"));
  CHECK_THROWS_WITH(loaded_from(repeated(repeated("a.", 15) + "a = {", 250) + repeated("}", 250)),
                    Contains("nested more than 16 deep"));
  CHECK_THROWS_WITH(loaded_from('[' + repeated("a", 5000) + ']'), Contains("a key is over 2 KiB"));
  CHECK(loaded_from("data = '" + repeated("a.", 100) + "'").data.native().size() == 200);
}

TEST_CASE("files read alike however an editor saved them") {
  const test::temp_folder folder;
  test::write_file(folder.path() / "secret", "\xEF\xBB\xBFtwo words\r\n\r\n");
  const std::string toml =
      fmt::format("\xEF\xBB\xBF\r\n[sources.a]\r\nsecret = 'file:{}/secret'\r\n", folder.path().string());
  CHECK(loaded_from(toml).sources.at(0).secrets.at(0) == "two words");
  CHECK_THROWS_WITH(loaded_from(std::string_view{"\xFF\xFE#\0", 4}), Contains("save it as UTF-8"));
}

TEST_CASE("flags override the file") {
  const settings all =
      loaded_from("data = 'a'\nlisten = '0.0.0.0:1'\n[lanes.webhooks.forward]\nurl = 'http://a'\nhold = '1s'",
                  {.data = "b", .listen = "localhost:2", .forward = "http://b", .open = true});
  CHECK(std::tuple{all.data, all.listen.port, all.lanes.at(0).forward->url, all.lanes.at(0).forward->hold} ==
        std::tuple{"b", 2, "http://b", 1s});
  CHECK_THROWS_WITH(load({.api_listen = "0.0.0.0:1", .open = true}),
                    Contains("api_listen must be a loopback"));
  CHECK_THROWS_WITH(load({.listen = "127.0.0.1:8081"}), Contains("a port of its own"));
  CHECK_THROWS_WITH(loaded_from("[lanes.webhooks]\ncommand = ['a']", {.forward = "http://b"}),
                    Contains("would compete"));
}

TEST_CASE("nodes that share a store are given their secrets") {
  const std::string store = "store = 'postgresql://db/headway'\n";
  CHECK_THROWS_WITH(loaded_from(store), Contains("set api_token, sources.github.secret"));
  CHECK(loaded_from(store, {.open = true, .advertise = "http://a:1"}).advertise == "http://a:1");
  CHECK_THROWS_WITH(loaded_from("store = 'mysql://a:hunter2@db'"),
                    Contains("postgresql://") && !Contains("hunter2"));
  CHECK_THROWS_WITH(loaded_from("advertise = 'http://a:1'"), Contains("store is not set"));
}

TEST_CASE("the variables that held secrets are known by name") {
  CHECK(loaded_from("[sources.a]\nsecret = 'env:PATH'").secrets.variables ==
        std::vector<std::string>{"PATH"});
}

TEST_CASE("secrets are made once, for their owner's eyes only, and never by loading") {
  const test::temp_folder folder;
  const fs::path data = folder.path() / "deep" / "data";
  settings first = loaded_from("[sources.github]\n[sources.standard]", {.data = data});
  settings second = first;
  CHECK(!fs::exists(data));
  CHECK(first.tokens.empty());

  keep_secrets(first);
  keep_secrets(second);
  CHECK(first.tokens.at(0).secret.size() == 64);
  CHECK(first.tokens.at(0).secret == second.tokens.at(0).secret);
  CHECK(first.sources.at(0).secrets == second.sources.at(0).secrets);
  CHECK(test::read_file(data / "github.secret") == first.sources.at(0).secrets.at(0) + '\n');
  CHECK(first.sources.at(1).secrets.at(0).starts_with("whsec_"));
  for (const auto& file : fs::directory_iterator{data})
    CHECK(file.status().permissions() == (fs::perms::owner_read | fs::perms::owner_write));

  test::write_file(data / "api.token", "\n");
  settings emptied = load({.data = data});
  CHECK_THROWS_WITH(keep_secrets(emptied), Contains("api.token, which is empty"));
}

}  // namespace
}  // namespace headway::config
