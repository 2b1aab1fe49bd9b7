// What is kept of the webhooks that were refused or ignored.
#include <catch2/catch.hpp>

#include "http/metrics/ignored_log.hpp"
#include "http/metrics/turned_away.hpp"
#include "store/ledger.hpp"
#include "store/open.hpp"
#include "tests/support/temp_folder.hpp"

namespace headway::http {

using namespace std::chrono_literals;

namespace {

constexpr time_point noon{std::chrono::days{20'000} + 12h};

void refuse_signature(turned_away& log, time_point now) {
  log.note_refused("github", {refusal_code::bad_signature, "wrong"}, "/hooks/github", now);
}

}  // namespace

TEST_CASE("a flood of unknown paths or ignored events displaces no refusal of a source") {
  turned_away log;
  refuse_signature(log, noon);
  for (int n = 0; n < 1000; ++n) {
    log.note_refused("", {refusal_code::not_found, "no"}, std::to_string(n / 2) + std::string(1000, 'x'),
                     noon + 1s);
    log.note_ignored({.source = "github", .event = std::to_string(n)}, "", noon + 2s);
  }
  const std::vector<turned_away::entry> all = log.read();
  REQUIRE(all.size() == turned_away::max_ignored + turned_away::max_astray + 1);
  CHECK(all.back().code == "bad_signature");
  CHECK(all.end()[-2].count == 2);
  CHECK(all.end()[-2].path.size() == 100);
}

TEST_CASE("a wrong secret warns until a right one follows, and for an hour if the two take turns") {
  turned_away log;
  const auto warns = [&](time_point now) { return log.read().front().warns(now); };
  refuse_signature(log, noon);
  log.note_verified("gitea", noon + 1s);
  CHECK(warns(noon + 23h));
  CHECK_FALSE(warns(noon + 24h));
  log.note_verified("github", noon + 2s);
  CHECK_FALSE(warns(noon + 2s));

  refuse_signature(log, noon + 3s);
  log.note_verified("github", noon + 4s);
  CHECK(warns(noon + 1h));
  CHECK_FALSE(warns(noon + 2h));
}

TEST_CASE("an ignored push outlasts a flood of other events and a restart, but not a week") {
  const test::temp_folder folder;
  const std::shared_ptr<store::backend> disk = store::open({folder.path(), 1U << 26U});
  store::ledger ledger{*disk, {}};
  ignored_log log;
  const auto save = [&](time_point now) {
    REQUIRE(ledger.commit(std::array{log.take_unsaved(now)}).front().status == store::commit_status::done);
    return store::view{*disk}.ignored_webhooks().size();
  };
  log.add({.at = noon, .by = "a rule", .push = true, .head = "abcd"});
  for (int round = 0; round < 2; ++round) {
    for (std::size_t n = 0; n < ignored_log::max_kept + 10; ++n) log.add({.at = noon + 1h});
    CHECK(save(noon + 1h) == ignored_log::max_kept + 1);
  }
  log.resume(store::view{*disk});
  CHECK(log.take_unsaved(noon + 2h).empty());
  const std::vector<ignored_webhook> found = log.find([](const auto&) { return true; }, 1);
  REQUIRE(found.size() == 2);
  CHECK(std::pair{found.back().by, found.back().head} ==
        std::pair<std::string, std::string>{"a rule", "abcd"});
  CHECK(save(noon + ignored_log::max_age + 1min) == ignored_log::max_kept);
  CHECK(save(noon + ignored_log::max_age + 2h) == 0);
}

}  // namespace headway::http
