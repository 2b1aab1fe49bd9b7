// Pass by pass, on each forge, with clocks that the test moves.
#include <sstream>

#include <boost/json/serialize.hpp>
#include <catch2/catch.hpp>
#include <spdlog/sinks/ostream_sink.h>

#include "http/recovery/reconciler.hpp"
#include "store/backup/restore.hpp"
#include "store/base/log.hpp"
#include "tests/http/recovery/polled_forge.hpp"
#include "tests/http/recovery/recorded_queue.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/program.hpp"

namespace headway::test {
namespace {

using namespace std::chrono_literals;
using finds = std::vector<std::string>;

/// Notes a command as its comment's id, and takes any other head for current from then on.
struct job_queue : recorded_queue {
  http::task<result<void>> enqueue(std::vector<http::delivery> made) override {
    last = made.front().facts;
    enqueued.push_back(last.commenter ? last.delivery_id : last.head);
    current.insert(last.head);
    ids.insert(last.delivery_id);
    co_return result<void>{};
  }
};

struct poll_rig {
  explicit poll_rig(const std::string& provider) : forge{provider} {
    source.provider = provider;
    set_branches({});
  }

  void set_branches(const finds& branches) {
    http::job_shaping job{.repositories = {{"forge",
                                            {*http::pattern::literal("acme/app", true),
                                             *http::pattern::literal("acme/store", true)}}},
                          .on = {http::occasion::pull_request, http::occasion::push},
                          .written_branches = branches,
                          .trigger = "/check"};
    for (const std::string& each : branches) job.branches.push_back(*http::pattern::literal(each, false));
    http::shaping_book book;
    book[{"webhooks"}].job = std::make_shared<const http::job_shaping>(std::move(job));
    source.shaping = std::make_shared<const http::shaping_book>(std::move(book));
    restart();
  }

  /// Returns what it enqueued.
  finds pass(duration after = 10s) {
    wait(after);
    forge.asked.clear();
    if (!api)
      api = http::provider_named(source.provider)
                .api->connect(forge.threads.context.get_executor(), *source.api);
    if (!reconciler) reconciler.emplace(source, *api, queue);
    outcome = forge.threads.start(reconciler->pass(now)).get();
    return std::exchange(queue.enqueued, {});
  }

  void wait(duration span) {
    now += span;
    forge.now += span;
  }

  void restart() { reconciler.reset(); }

  polled_forge forge;
  time_point now = forge.now;
  http::source source{
      .name = "forge",
      .api = http::api_settings{.url = forge.url(), .token = "t", .timeout = patience},
      .head_reconciler = http::reconciler_settings{
          .repositories = {"acme/app"}, .interval = 10s, .grace = {}, .max_pages = 1000, .polls = true}};
  job_queue queue;
  std::unique_ptr<http::forge_api> api;
  std::optional<http::reconciler> reconciler;
  http::pass_outcome outcome;
};

/// Has what is logged while it lives.
struct kept_log {
  kept_log() {
    spdlog::set_default_logger(
        std::make_shared<spdlog::logger>("kept", std::make_shared<spdlog::sinks::ostream_sink_mt>(text)));
  }
  ~kept_log() { spdlog::set_default_logger(before); }
  kept_log(const kept_log&) = delete;
  kept_log& operator=(const kept_log&) = delete;

  std::ostringstream text;
  std::shared_ptr<spdlog::logger> before = spdlog::default_logger();
};

auto any_forge() {
  return Catch::Generators::values<std::string>({"github", "gitlab", "gitea"});
}

TEST_CASE("polling finds each command once, through restarts, whatever the forge's clock says") {
  poll_rig on{GENERATE(any_forge())};
  on.forge.now += GENERATE(-3h, 0h, 3h);
  on.forge.set_pull(7, "A");
  on.forge.say(7, "/check in the second of the first pass, and before it");
  CHECK(on.pass(0s) == finds{"A"});
  on.forge.say(7, "/check in that second, and after it");
  on.forge.say(7, "Why not /check?");
  CHECK(on.pass() == finds{"comment-2"});
  CHECK(on.queue.last.head == "A");
  CHECK(on.queue.last.commenter->name == "mate");
  on.queue.ids.clear();
  CHECK(on.pass().empty());

  on.restart();
  on.wait(20min);
  on.forge.say(7, "/ok A");
  CHECK(on.pass(30min) == finds{"comment-4"});
  CHECK(on.outcome.error.empty());
}

TEST_CASE("polling acts on no comment that was edited, is over an hour old, or is older than a restore") {
  poll_rig on{GENERATE(any_forge())};
  on.forge.set_pull(7, "A");
  on.pass();
  SECTION("edited before it was seen") {
    on.forge.say(7, "Hello");
    on.wait(2s);
    on.forge.edit(1, "/check");
  }
  SECTION("edited in the second in which it was seen") {
    on.forge.say(7, "Hello");
    on.pass(0s);
    on.forge.edit(1, "/check");
  }
  SECTION("old") {
    on.forge.say(7, "/check");
    on.wait(1h);
  }
  SECTION("restored") {
    on.forge.say(7, "/check");
    on.queue.notes[std::string{store::restore_note}] = "1";
    on.restart();
  }
  CHECK(on.pass().empty());
  on.forge.say(7, "/check");
  CHECK(on.pass() == finds{"comment-2"});
}

TEST_CASE("polling says once why a command does not act") {
  kept_log log;
  poll_rig on{GENERATE(any_forge())};
  on.forge.set_pull(7, "A");
  on.pass();
  on.forge.say(7, "/check");
  on.forge.say(7, "Hello");
  on.wait(3h);
  on.forge.say(7, "/chek");
  on.wait(2s);
  on.forge.edit(3, "/check");
  if (GENERATE(false, true)) on.restart();
  CHECK(on.pass().empty());
  const std::string said = log.text.str();
  CHECK_THAT(said, Catch::Contains("comment 1 on acme/app#7, since it is over an hour old") &&
                       Catch::Contains("comment 3 on acme/app#7, since it was edited") &&
                       !Catch::Contains("comment 2"));
  on.restart();
  CHECK(on.pass().empty());
  CHECK(log.text.str() == said);
}

TEST_CASE("no command is missed among pages of comments, or for a fault of the forge") {
  poll_rig on{GENERATE(any_forge())};
  on.forge.set_pull(7, "A");
  on.pass();
  for (int id = 1; id <= 25; ++id) on.forge.say(7, id == 1 || id == 25 ? "/check" : "Hello");
  on.forge.failing = GENERATE("&page=2", "/7");
  CHECK(on.pass().empty());
  CHECK_THAT(on.outcome.error, Catch::Contains("502"));
  on.forge.failing.clear();
  CHECK(on.pass(10min) == finds{"comment-1", "comment-25"});
}

TEST_CASE("a command is no older than the head that polling found with it") {
  poll_rig on{GENERATE(any_forge())};
  on.forge.set_pull(7, "A");
  on.pass();
  on.forge.say(7, "/check");
  on.queue.told_at = on.forge.now + 5s;
  CHECK(on.pass() == finds{"comment-1"});
  CHECK(to_time_point(std::get<timestamp>(*on.queue.last.version)) == on.queue.told_at);
}

TEST_CASE("polling only notes a branch at first, and then finds each push once") {
  poll_rig on{GENERATE(any_forge())};
  on.forge.branches["release/1"] = "old";
  CHECK(on.pass().empty());
  on.restart();
  on.forge.branches = {{"main", "second"}, {"release/1", "older"}, {"topic", "own"}};
  CHECK(on.pass() == finds{"second"});
  CHECK(on.queue.last.before == "first");
  CHECK(on.queue.last.ref == "refs/heads/main");
  on.queue.current.clear();
  CHECK(on.pass().empty());

  on.set_branches({"release/1", GENERATE("release/2", "release/*")});
  on.forge.page_size = 2;
  CHECK(on.pass().empty());
  on.forge.branches["release/2"] = "new";
  CHECK(on.pass() == finds{"new"});
  CHECK(on.queue.last.reopens);
  CHECK(on.outcome.error.empty());
}

TEST_CASE("a repository that is hidden for a while has had no push, unlike a branch that is made again") {
  poll_rig on{GENERATE(any_forge())};
  on.pass();
  on.forge.failing = "acme";
  on.forge.fails_with = 404;
  CHECK(on.pass().empty());
  on.forge.failing.clear();
  CHECK(on.pass().empty());

  on.forge.branches.clear();
  CHECK(on.pass().empty());
  on.forge.branches["main"] = "first";
  CHECK(on.pass() == finds{"first"});
}

TEST_CASE("a branch's webhooks get one pass in which to arrive") {
  poll_rig on{GENERATE(any_forge())};
  on.pass();
  on.queue.has_webhooks = true;
  on.forge.branches["main"] = "told";
  CHECK(on.pass().empty());
  on.queue.current.insert("told");
  CHECK(on.pass().empty());
  on.forge.branches["main"] = "lost";
  CHECK(on.pass().empty());
  CHECK(on.pass() == finds{"lost"});
}

TEST_CASE("a head that Gitea shows with the time of the one before is newer all the same") {
  poll_rig on{"gitea"};
  for (const char* head : {"A", "B", "C"}) {
    on.forge.set_pull(7, head);
    REQUIRE(on.pass(0s) == finds{head});
    const time_point version = to_time_point(std::get<timestamp>(*on.queue.last.version));
    CHECK(version > on.queue.told_at);
    on.queue.told_at = version;
  }
}

TEST_CASE("polling finds a new base") {
  poll_rig on{GENERATE(any_forge())};
  on.forge.set_pull(7, "A");
  on.pass();
  on.queue.base = "main";
  CHECK(on.pass().empty());
  on.forge.set_pull(7, "A", "stable");
  CHECK(on.pass() == finds{"A"});
  CHECK(on.queue.last.base == "stable");
}

TEST_CASE("polling follows a rename with heads, commands and pushes") {
  poll_rig on{GENERATE(any_forge())};
  on.pass();
  on.forge.name = "Acme/shop";
  on.restart();
  on.forge.set_pull(7, "A");
  CHECK(on.pass() == finds{"A"});
  CHECK(on.queue.last.repository == "Acme/shop");
  on.forge.say(7, "/check");
  CHECK(on.pass() == finds{"comment-1"});
  on.forge.branches["main"] = "second";
  CHECK(on.pass() == finds{"second"});
  CHECK(on.outcome.error.empty());
}

TEST_CASE("polling all of an owner's repositories misses no push that comes with a rename") {
  poll_rig on{GENERATE(any_forge())};
  on.source.head_reconciler->repositories = {"acme/*"};
  on.pass();
  on.forge.name = "acme/store";
  on.forge.branches["main"] = "second";
  on.restart();
  CHECK(on.pass() == finds{"second"});
}

TEST_CASE("polling says so when a transfer to another owner has left its jobs with nothing") {
  poll_rig on{GENERATE(any_forge())};
  on.forge.name = "other/app";
  on.forge.set_pull(7, "A");
  CHECK(on.pass().empty());
  CHECK_THAT(on.outcome.error, Catch::Contains("other/app"));
}

TEST_CASE("a pass costs requests for what has changed, and not for what is open") {
  poll_rig on{GENERATE(any_forge())};
  for (int number = 1; number <= 40; ++number) {
    on.forge.set_pull(number, std::to_string(number));
    on.wait(1s);
  }
  CHECK(on.pass(1h).size() == 40);
  const std::size_t idle = on.source.provider == "gitea" ? 2 : 3;
  CHECK(on.pass().empty());
  CHECK(on.forge.asked.size() == idle);
  on.forge.set_pull(3, "pushed");
  CHECK(on.pass() == finds{"pushed"});
  CHECK(on.forge.asked.size() == 4);

  for (int number = 11; number <= 25; ++number) on.forge.set_pull(number, "again " + std::to_string(number));
  CHECK(on.pass().size() == 15);
}

TEST_CASE("an idle repository costs GitHub only 304s, for requests that its OpenAPI description has") {
  poll_rig on{"github"};
  on.source.head_reconciler->repositories = {"acme/*"};
  on.set_branches({"*"});
  for (int number = 1; number <= 12; ++number) on.forge.set_pull(number, std::to_string(number));
  on.pass();
  on.forge.say(1, "/check");
  on.forge.branches["main"] = "second";
  CHECK(on.pass() == finds{"comment-1", "second"});
  on.pass();
  for (const duration later : {duration{10s}, duration{10min}, duration{3h}}) {
    on.pass(later);
    REQUIRE(!on.forge.asked.empty());
    for (const std::string& each : on.forge.asked) CHECK_THAT(each, Catch::StartsWith("304"));
  }
  const run_result checked = program{
      {HEADWAY_PYTHON, in_source("tests/http/recovery/described_by_github.py")},
      {serialize(
          on.forge.exchanges)}}.wait();
  CHECK_THAT(checked.out + checked.err, Catch::Equals(""));
}

TEST_CASE("polling slows down once half of a rate limit is spent, and leaves its last tenth alone") {
  poll_rig on{"github"};
  on.forge.now += 3h;
  on.forge.rate_limit = {.remaining = 900, .limit = 1000, .renewed_in = 1h};
  on.pass();
  CHECK(!on.outcome.slowed_until);

  on.forge.rate_limit->remaining = 111;
  on.forge.set_pull(7, "A");
  CHECK(on.pass() == finds{"A"});
  CHECK(on.outcome.slowed_until > on.now + 5min);
  CHECK(on.outcome.slowed_until < on.now + 15min);
  on.forge.set_pull(7, "B");
  CHECK(on.pass().empty());
  CHECK(on.forge.asked.empty());
  CHECK(on.outcome.error.empty());

  on.forge.rate_limit->remaining = 100;
  CHECK(on.pass(15min) == finds{"B"});
  CHECK(on.outcome.slowed_until == on.now + 1h);
}

}  // namespace
}  // namespace headway::test
