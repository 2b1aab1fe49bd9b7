// What a command is given, and what its end means.
#include <catch2/catch.hpp>

#include "tests/program/worker/helpers.hpp"

namespace headway::test {

using Catch::Contains;

TEST_CASE("a burst runs once, with the newest item's facts in the environment") {
  const server headway;
  headway.push({.head = "A", .second = 1});
  const std::string newest = headway.push({.head = "B", .second = 2});
  const auto done = headway.run(work_on({"--drain"}, R"(echo "$HEADWAY_ID $HEADWAY_KEY $HEADWAY_ATTEMPT" \
      "$HEADWAY_EVENT.$HEADWAY_ACTION $HEADWAY_REPOSITORY $HEADWAY_NUMBER $HEADWAY_HEAD $HEADWAY_LANE" \
      "$HEADWAY_SOURCE $HEADWAY_LEASE_REVISION $HEADWAY_CLAIM_GENERATION")"));
  const reply item = headway.item(newest);
  CHECK(done.status == 0);
  CHECK(done.out == newest + " github:acme/app#7 1 pull_request.synchronize acme/app 7 B webhooks github " +
                        item.text("/lease_revision") + " " + item.text("/claim_generation") + "\n");
  CHECK(item.text("/state") == "completed");
}

TEST_CASE("the payload reaches the command byte for byte") {
  const server headway;
  const std::string payload =
      "{\n  \"n\": 123456789012345678901234567890.10, \"s\": \"\\ud800 \\u00e9 é\"\n}";
  headway.hook(payload, "custom");
  CHECK(headway.run({"work", "--drain", "--", "cat"}).out == payload);
}

TEST_CASE("a payload nested to the limit reaches the command") {
  const server headway;
  const std::string payload = std::string(128, '[') + std::string(128, ']');
  REQUIRE(headway.hook(payload, "custom").status == 202);
  CHECK(headway.run({"work", "--drain", "--", "cat"}).out == payload);
}

TEST_CASE("arguments and facts are never read by a shell or the option parser") {
  const server headway;
  headway.post("/v1/lanes/webhooks/items", R"x({"key": "$(touch pwned); `x`", "payload": 1})x");
  const auto done = headway.run({"work", "--drain", "--", "sh", "-c", R"(printf '<%s>' "$HEADWAY_KEY" "$@")",
                                 "sh", "[a,b]", "", "--help", "--", "$HOME *"});
  CHECK(done.out == "<$(touch pwned); `x`><[a,b]><><--help><--><$HOME *>");
}

TEST_CASE("a command inherits no secret, no descriptor and no ignored signal") {
  const server headway;
  headway.push({});
  const auto done =
      headway.run(work_on({"--drain"}, "ls /proc/$$/fd; grep SigIgn /proc/$$/status; env >env"),
                  {.variables = {{"GITHUB_WEBHOOK_SECRET", std::string{hook_secret}}, {"OWN", "kept"}}});
  CHECK_THAT(done.out, Catch::Matches("0\n1\n2\nSigIgn:\t[0-9a-f]{9}0{7}\n"));
  CHECK_THAT(file_of(headway, "env"), Contains("OWN=kept") && !Contains(std::string{api_token}) &&
                                          !Contains(std::string{hook_secret}));
}

TEST_CASE("the exit status decides the outcome, and the end of standard error is kept") {
  const server headway;
  const std::string bad = headway.push({.number = 65});
  const std::string unlucky = headway.push({.number = 1});
  const std::string killed = headway.push({.number = 9});
  const auto done = headway.run(work_on({"--drain"}, R"(seq 100000 >&2; printf 'the \377 end\n' >&2
      [ $HEADWAY_NUMBER != 9 ] || kill -9 $$; exit $HEADWAY_NUMBER)"));
  CHECK(done.status == 0);
  CHECK_THAT(done.err, Contains("\n50000\n"));
  CHECK(headway.state(bad) == "failed");
  CHECK(headway.state(unlucky) == "retryable");
  CHECK_THAT(headway.item(unlucky).text("/error"),
             Catch::StartsWith("exit status 1\n") && Catch::EndsWith("100000\nthe \uFFFD end"));
  CHECK_THAT(headway.item(killed).text("/error"), Catch::StartsWith("ended by signal 9"));
}

TEST_CASE("a command need not read its input") {
  const server headway;
  const std::string id = headway.hook('"' + std::string(2'000'000, 'x') + '"', "custom").text("/id");
  CHECK(headway.run({"work", "--drain", "--", "true"}).status == 0);
  CHECK(headway.state(id) == "completed");
}

TEST_CASE("what a command leaves behind is ended, and does not hold up the report") {
  const server headway;
  const std::string id = headway.push({});
  headway.run(work_on({"--drain", "--grace", "100ms"}, "trap '' TERM; sleep 600 & echo $! >child"));
  CHECK(headway.state(id) == "completed");
  until([&] { return !still_runs(headway, "child"); });
}

TEST_CASE("a timeout ends even a command that ignores SIGTERM, and is a retry") {
  const server headway;
  const std::string id = headway.push({});
  headway.run(work_on({"--drain", "--timeout", "500ms", "--grace", "100ms"}, "trap '' TERM; sleep 600"));
  CHECK(headway.state(id) == "retryable");
  CHECK(headway.item(id).text("/error") == "timed out after 500ms");
}

TEST_CASE("a command that cannot be run is refused before anything is claimed") {
  const server headway;
  const std::string id = headway.push({});
  write_file(headway.folder() / "plan.sh", "true\n");
  CHECK_THAT(headway.run({"work", "--", "./missing"}).err, Contains("./missing: there is no such file"));
  CHECK_THAT(headway.run({"work", "--", "./plan.sh"}).err, Contains("not an executable file"));
  CHECK_THAT(headway.run({"work", "--", "echo hello"}).err, Contains("no shell"));
  CHECK(headway.item(id).number("/attempts") == 0);
}

TEST_CASE("a lane's command runs inside the server, without its secrets, and is logged line by line") {
  const server headway{server_options{.toml = R"(
      [tokens.other]
      secret = "env:OTHER_TOKEN"
      scopes = ["read"]
      [lanes.webhooks]
      command = ["sh", "-c", "env >env; echo planning $HEADWAY_HEAD >&2"])",
                                      .variables = {{"OTHER_TOKEN", "another-token-0123456789"}}}};
  const std::string id = headway.push({.head = "A"});
  until_state(headway, id, "completed");
  CHECK_THAT(file_of(headway, "env"),
             Contains("HEADWAY_HEAD=A") && !Contains("another-token") && !Contains(std::string{hook_secret}));
  headway.await_log("info  webhooks: item " + id + " says: planning A\n");
}

}  // namespace headway::test
