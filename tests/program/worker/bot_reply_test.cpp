#include "tools/headway/worker/forward/bot_reply.hpp"

#include <catch2/catch.hpp>

#include "tools/headway/worker/loop/outage_schedule.hpp"

namespace headway::worker {

using namespace std::chrono_literals;

TEST_CASE("a bot's status decides the outcome") {
  const auto outcome_of = [](int status) { return name_of(report_for({.status = status}, true, {}).result); };
  for (const int status : {200, 202, 204}) CHECK(outcome_of(status) == "completed");
  for (const int status : {403, 408, 429, 500, 502, 599}) CHECK(outcome_of(status) == "retry");
  for (const int status : {301, 307, 400, 401, 404, 422}) CHECK(outcome_of(status) == "failed");
}

TEST_CASE("a reply is diagnosed by what real bots say in it") {
  const auto verdict = [](int status, const std::string& body, const forward_settings& settings = {}) {
    const report said = report_for({.status = status, .body = body}, false, {}, settings);
    return std::string{name_of(said.result)} + (said.error.contains("secret") ? ", secret" : "");
  };
  CHECK(verdict(
            400,
            R"({"error":"Error: [@octokit/webhooks] signature does not match event payload and secret"})") ==
        "failed, secret");
  CHECK(verdict(400, "payload signature check failed") == "failed, secret");
  for (const int status : {400, 401, 404, 409})
    CHECK(verdict(status, R"({"error":"HttpError: Bad secret"})") == "retry");
  CHECK(verdict(404, R"({"error":"Unknown route: POST /"})") == "failed");
  CHECK(verdict(403, "Pull request event from non-allowlisted repo") == "failed");
  CHECK(verdict(401, "ValidatePayload authentication failed") == "failed, secret");
  CHECK(verdict(403, "cleaning workspace") == "retry");
  CHECK(verdict(503, "", {.fail_on = {503}}) == "failed");
  CHECK(verdict(404, "", {.retry_on = {404}}) == "retry");
}

TEST_CASE("Retry-After is read in each of its spellings, and is capped") {
  const time_point now = to_time_point(*parse_time("2026-11-06T08:49:07Z"));
  for (const char* text : {"30", " 030 ", "Fri, 06 Nov 2026 08:49:37 GMT", "Friday, 06-Nov-26 08:49:37 GMT",
                           "Fri Nov  6 08:49:37 2026"})
    CHECK(parse_retry_after(text, now) == 30s);
  CHECK(parse_retry_after("Thu, 01 Jan 2026 00:00:00 GMT", now) == 0s);
  CHECK(parse_retry_after("99999999999999999999999", now) == max_retry_in);
  CHECK(parse_retry_after("Fri, 31 Dec 9999 23:59:59 GMT", now) == max_retry_in);
  for (const char* text : {"", "-5", "1.5", "soon"}) CHECK_FALSE(parse_retry_after(text, now));
}

TEST_CASE("an hour's outage takes a few tries, at delays that double up to the limit") {
  outage_schedule down{10s, 5min};
  const instant start = instant{} + 1h;
  std::vector<std::int64_t> delays;
  for (instant now = start; now < start + 1h; now = down.next_try()) {
    CHECK(down.note_failure(now));
    CHECK_FALSE(down.note_failure(now + 1s));
    delays.push_back(down.delay() / 1s);
  }
  CHECK(delays == std::vector<std::int64_t>{10, 20, 40, 80, 160, 300, 300, 300, 300, 300, 300, 300, 300, 300,
                                            300, 300});
  down.end();
  CHECK_FALSE(down.ongoing());
  down.note_failure(start + 2h);
  CHECK(down.delay() == 10s);
}

}  // namespace headway::worker
