// The real engine and the page's real rules, on a fake clock, before a forge that cannot be relied on.
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/use_future.hpp>
#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "http/page/comment.hpp"
#include "http/page/comment_text.hpp"
#include "http/page/doubt.hpp"
#include "http/page/status.hpp"
#include "store/format/body.hpp"
#include "tests/actors/harness/stage.hpp"
#include "tests/actors/simulation/memory_store.hpp"
#include "tests/http/page/fickle_forge.hpp"

namespace headway::sim {
namespace {

using namespace std::chrono_literals;

const lane_name checks{"checks"};
const lane_name posts{"posts"};

template <class T>
T run_now(http::task<T> work) {
  boost::asio::io_context context;
  auto done = co_spawn(context, std::move(work), boost::asio::use_future);
  context.run();
  return done.get();
}

/// Three pull requests, which share a few heads.
class page_world {
public:
  explicit page_world(std::uint64_t seed) : roll_{seed} {
    forge.tells_account = roll_.one_in(2);
    forge.threads[1].push_back({++forge.last_id, "guest", http::marker_for("") + "\nplanted"});
  }
  ~page_world() { server_.crash(); }
  page_world(const page_world&) = delete;
  page_world& operator=(const page_world&) = delete;

  void step() {
    if (roll_.one_in(3)) push();
    if (roll_.one_in(3))
      work(roll_.one_of(
          {outcome::completed, outcome::completed, outcome::failed, outcome::skipped, outcome::release}));
    if (roll_.one_in(30)) forge.name += 'x';
    if (roll_.one_in(30)) forge.down_until = server_.now() + roll_.up_to(20s);
    write_all(roll_.between(0, 3));
    pass(roll_.up_to(3s));
  }

  void settle_and_check() {
    forge.troubled = false;
    while (work(outcome::completed)) {
    }
    for (int round = 0; round < 12; ++round) {
      write_all(1000);
      pass(10s);
    }
    for (const lane_name& lane : {status_lane(), posts})
      for (const item_ptr& x : items_in(lane))
        CHECK((x->state == item_state::completed || x->state == item_state::superseded));
    for (const auto& [head, truth] : truths_) CHECK_THAT(forge.statuses[head], Catch::StartsWith(truth));
    CHECK(forge.threads[1].at(0).text.ends_with("planted"));
    forge.threads[1].erase(forge.threads[1].begin());
    for (const auto& [number, newest] : results_) {
      REQUIRE(forge.threads[number].size() == 1);
      CHECK_THAT(forge.threads[number][0].text, Catch::EndsWith(newest));
    }
  }

  fickle_forge forge{roll_, [this] { return server_.now(); }};

private:
  static engine_options options() {
    engine_options made{
        {.lanes = {
             {.name = checks, .status = true},
             {.name = posts, .kind = lane_kind::publication, .max_attempts = 1000, .writes_to_forge = true},
             {.name = status_lane(), .max_attempts = 1000, .writes_to_forge = true}}}};
    made.forms.order_status = http::status_order_json;
    return made;
  }

  void pass(duration span) {
    server_.pass(span);
    forge.catch_up();
  }

  std::vector<item_ptr> items_in(const lane_name& lane, std::optional<lineage_key> key = {}) {
    return store::view{disk_}
        .list({.lanes = std::vector{lane}, .key = std::move(key), .limit = 10'000})
        .items;
  }

  void push() {
    const int number = roll_.between(1, 3);
    const item_facts facts{.role = item_role::replaceable,
                           .source = "forge",
                           .event = "pull_request",
                           .repository = forge.name,
                           .number = number,
                           .version = ++version_,
                           .head = fmt::format("head{}", roll_.below(8)),
                           .push = true,
                           .repository_id = "42"};
    truths_.try_emplace(facts.head, "Skipped");
    server_->submit(checks, lineage_key{fmt::format("forge:acme/app#{}", number)},
                    rules::enqueue{facts, pack_body("{}")}, {});
    server_.run();
  }

  grant claim(const lane_name& lane) {
    grant got;
    server_->claim({.lane = lane}, reply<grant>{[&got](const result<grant>& said) { got = said.value(); }});
    server_.run();
    return got;
  }

  void finish(const grant& held, member_report said) {
    server_->finish({held.items.front()->lane, held.token, {std::move(said)}}, {});
    server_.pass(1ms);
  }

  /// A commit is to show the verdict that was reported for it last.
  bool work(outcome reported) {
    const grant held = claim(checks);
    if (held.items.empty()) return false;
    const item_facts& facts = held.items.front()->facts;
    member_report said{.reported = reported, .found = roll_.one_of({verdict::passed, verdict::failed})};
    if (reported == outcome::completed || reported == outcome::failed) {
      truths_[facts.head] =
          reported == outcome::completed && said.found == verdict::passed ? "Passed" : "Failed";
      said.result = {posts, results_[*facts.number] = fmt::format("result {}", ++version_)};
    }
    finish(held, std::move(said));
    return true;
  }

  void write_all(int most) {
    for (const lane_name& lane : {status_lane(), posts})
      for (int count = 0; count < most; ++count) {
        const grant held = claim(lane);
        if (held.items.empty()) break;
        const member_report said = write(*held.items.front());
        if (forge.troubled && roll_.one_in(12))
          restart();
        else
          finish(held, said);
      }
  }

  void restart() {
    server_.crash();
    server_.start();
    server_.run();
    author_.set("");
  }

  member_report write(const item& x) {
    const auto doubt = http::doubt_about(x, items_in(x.lane, x.key), server_.now());
    const std::string payload = store::view{disk_}.find_body(*x.payload.body)->bytes;
    const http::api_result<void> written = x.lane == posts ? post(x, payload) : show(payload);
    if (!written) {
      CHECK(written.error().cause == http::api_error::away);
      return {.reported = outcome::release,
              .error = std::string{written.error().in_doubt ? http::may_still_arrive : ""},
              .retry_in = 1s};
    }
    return doubt ? member_report{.reported = outcome::release,
                                 .retry_in = std::chrono::ceil<duration>(doubt->until - server_.now())}
                 : member_report{};
  }

  http::api_result<void> post(const item& x, const std::string& text) {
    const http::wanted_comment wanted{
        {{x.facts.repository, x.facts.repository_id}, *x.facts.number}, x.facts.subject, x.facts.head, text};
    if (const auto kept = run_now(http::keep_comment(forge, author_, wanted, {})); !kept)
      return std::unexpected{kept.error()};
    return {};
  }

  http::api_result<void> show(const std::string& payload) {
    const http::status_order order = http::read_status_order(http::json_view::parse(payload).value()).value();
    store::view stored{disk_};
    const http::commit_check wanted =
        http::check_for(order, http::present_testimony(stored, order), false, "");
    return run_now(http::show_status(forge, {order.repository, order.repository_id}, wanted, {}));
  }

  dice roll_;
  std::int64_t version_ = 0;
  std::map<std::string, std::string> truths_;
  std::map<std::int64_t, std::string> results_;
  http::own_account author_{""};
  memory_store disk_;
  test::stage server_{disk_, options()};
};

TEST_CASE("at rest each commit has its true status, and each key one comment with the newest result") {
  int late_writes = 0;
  for (int seed = 1; seed <= 20; ++seed) {
    CAPTURE(seed);
    page_world world(seed);
    for (int step = 0; step < 60; ++step) world.step();
    world.settle_and_check();
    late_writes += world.forge.late_writes;
  }
  CHECK(late_writes > 20);
}

}  // namespace
}  // namespace headway::sim
