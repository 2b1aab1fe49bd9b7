// A run gets none of Headway's secrets, and shows no secret.
#include <random>

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include "tests/program/worker/fake_bot.hpp"
#include "tests/program/worker/helpers.hpp"
#include "tools/headway/worker/loop/masking.hpp"

namespace headway::test {
namespace {

worker::secret_mask mask_of(std::initializer_list<std::string_view> secrets) {
  worker::secret_mask mask;
  for (const std::string_view each : secrets) mask.add(each);
  return mask;
}

std::string shown_of(const server& headway, const std::string& id) {
  return headway.item(id).body + headway.run({"logs", id}).out;
}

TEST_CASE("each long line of a secret is masked, also where secrets overlap or have colours inside") {
  const auto mask =
      mask_of({"first line\r\nshort\r\n  third line\n", "line of thought", "abcdefgh", "abcdefghij"});
  CHECK(mask.text("first line, short, third line") == "***, short, ***");
  CHECK(mask.text("a first line of thought.") == "a ***.");
  CHECK(mask.text("abcdefghi abcdefghijk abcdefg") == "***i ***k abcdefg");
  CHECK(mask.text("\x1b[1ma\x1b[01;31m\x1b[Kbcd\x1b[m\x1b[Kefgh\x1b[0m") == "\x1b[1m***\x1b[0m");
}

TEST_CASE("a text is masked alike however it is split, and no secret is left in it") {
  const auto mask = mask_of({"abababab", "abababbba", "bbaabbaab"});
  std::mt19937 random{1};
  const std::array parts{"a", "b", "ab", "abab", "bba", "\x1b[1m", "\x1b"};
  for (int round = 0; round < 500; ++round) {
    worker::masked_stream stream{mask};
    std::string whole;
    std::string passed;
    for (int n = 0; n < 30; ++n) whole += parts.at(random() % parts.size());
    for (std::size_t at = 0, size = 0; at < whole.size(); at += size)
      passed += stream.pass(std::string_view{whole}.substr(at, size = 1 + random() % 9), false);
    passed += stream.pass({}, true);
    REQUIRE(passed == mask.text(whole));
    REQUIRE_THAT(passed, !Catch::Contains("abababab") && !Catch::Contains("bbaabbaab"));
  }
}

TEST_CASE("masked JSON is still JSON, and keeps the bytes of all else") {
  const auto mask = mask_of({R"(pa"ss/word)", "12345678", "new-secret", R"({"key":"k","n":5})"});
  const auto [json, masked] = GENERATE(table<std::string, std::string>({
      {R"([1.10, "\ud800 is long enough", {"a" : null}])",
       R"([1.10, "\ud800 is long enough", {"a" : null}])"},
      {R"({"pa\"ss\/word": "is p\u0061\"ss/word."})", R"({"***": "is ***."})"},
      {"[12345678.5, 1]", R"(["***", 1])"},
      {R"(["\new-secret"])", R"(["***"])"},
      {R"([{"key":"k","n":5}, 2])", R"([{"***":"***","***":"***"}, 2])"},
  }));
  CHECK(mask.json(http::json_view::parse(json).value()) == masked);
}

TEST_CASE("a command finds none of Headway's secrets in the processes above it") {
  const bool embedded = GENERATE(false, true);
  // Only root may open the memory of a process that forbids it.
  const std::string script = R"(worker=$(cut -d" " -f4 /proc/$PPID/stat)
      cat /proc/$$/environ /proc/$PPID/environ /proc/$worker/environ >seen
      [ $(id -u) = 0 ] || ! true </proc/$worker/mem)";
  const server headway{"[lanes.webhooks]\n" +
                       (embedded ? "command = ['sh', '-c', '''" + script + "''']" : "")};
  const std::string id = headway.push({});
  if (!embedded) headway.run(work_on({"--drain"}, script));
  until_state(headway, id, "completed");
  CHECK_THAT(file_of(headway, "seen"),
             Catch::Contains("HEADWAY_ROLE=replaceable") && Catch::Contains("HEADWAY_FORK=false") &&
                 !Catch::Contains(std::string{api_token}) && !Catch::Contains(std::string{hook_secret}));
}

TEST_CASE("a secret that a reload takes out of the file is still kept from commands") {
  const std::string lane = "[lanes.webhooks]\ncommand = ['sh', '-c', 'env >env']\n";
  server headway{server_options{.toml = lane + "[tokens.ci]\nsecret = 'env:FOR_CI'",
                                .variables = {{"FOR_CI", "old-and-good"}}}};
  headway.rewrite(lane);
  REQUIRE(headway.post("/v1/reload").status == 200);
  until_state(headway, headway.push({}), "completed");
  CHECK_THAT(file_of(headway, "env"), Catch::Contains("HEADWAY_ID") && !Catch::Contains("FOR_CI"));
}

TEST_CASE("a command does not get the password that the store uses") {
  const server headway{server_options{.toml = "[lanes.webhooks]\ncommand = ['sh', '-c', 'env >env']",
                                      .variables = {{"PGPASSWORD", "for-the-store"}},
                                      .store = shared_postgres().new_database()}};
  until_state(headway, headway.push({}), "completed");
  CHECK_THAT(file_of(headway, "env"), Catch::Contains("HEADWAY_ID") && !Catch::Contains("PGPASSWORD"));
}

TEST_CASE("secrets are masked in the output, the error, the log and both kinds of result") {
  const server headway{server_options{
      .toml = R"(
      [lanes.publications]
      kind = "publication"
      [lanes.webhooks]
      command = ["sh", "-c", '''
          said="$TF_VAR_db_password $(grep -om1 "test-token-[0-9a-f]*" headway.toml) $TOKEN_NAME"
          echo "$said"; printf "made-up-" >&2; sleep 0.1; echo "password $HEADWAY_PUBLISH_TOKEN" >&2
          echo "$said" | headway publish --text --subject direct >/dev/null
          echo "\"$said\"" >$HEADWAY_PUBLISH_FILE
          [ $HEADWAY_NUMBER = 1 ]'''])",
      .variables = {{"TF_VAR_db_password", "made-up-password"}, {"TOKEN_NAME", "production"}}}};
  const std::string good = headway.push({.number = 1});
  until_state(headway, good, "completed");
  until([&] { return headway.get("/v1/lanes/publications").number("/totals/queued") == 2; });
  const reply results = headway.get("/v1/items?lane=publications");
  for (const char* id : {"/items/0/id", "/items/1/id"})
    CHECK_THAT(headway.get("/v1/items/" + results.text(id) + "/body").body,
               Catch::StartsWith("\"*** *** production"));
  const std::string bad = headway.push({.number = 2});
  until_state(headway, bad, "retryable");
  CHECK(headway.item(bad).text("/error") == "exit status 1\n*** ***");
  headway.await_log("item " + bad + " says: *** ***");
  CHECK_THAT(shown_of(headway, bad) + headway.log() + headway.process().out(),
             !Catch::Contains("made-up") && !Catch::Contains("test-token"));
}

TEST_CASE("a batch's own errors are masked, and with no output kept none of a command's text is") {
  const bool keeps = GENERATE(true, false);
  const server headway{keeps ? "" : "[lanes.webhooks]\nkeep_output = 0"};
  const std::array ids{headway.push({.number = 1}), headway.push({.number = 2})};
  const run_result done = headway.run(
      work_on({"--drain", "--batch", "2"},
              fmt::format(
                  R"(echo "{{\"id\":{},\"outcome\":\"failed\",\"error\":\"own $A_SECRET\"}}" >$HEADWAY_RESULTS
                             echo "printed $A_SECRET" >&2; exit 1)",
                  ids[0])),
      {.variables = {{"A_SECRET", "made-up-password"}}});
  CHECK(headway.item(ids[0]).text("/error") == (keeps ? "own ***" : ""));
  CHECK(headway.item(ids[1]).text("/error") == (keeps ? "exit status 1\nprinted ***" : "exit status 1"));
  CHECK_THAT(done.err, Catch::Contains("printed ***") && !Catch::Contains("made-up"));
}

TEST_CASE("a bot's reply is masked too, and is no part of the error if no output is kept") {
  const fake_bot bot{
      [](const http::request&) { return http::response{502, {}, "I have " + std::string{hook_secret}}; }};
  const bool keeps = GENERATE(true, false);
  const server headway{
      fmt::format("[lanes.webhooks]\nkeep_output = {}\nforward.url = '{}'", keeps ? 1000 : 0, bot.url())};
  const std::string id = headway.push({});
  until_state(headway, id, "retryable");
  CHECK(headway.item(id).text("/error") ==
        std::string{"the bot answered 502"} + (keeps ? "\nI have ***" : ""));
  CHECK_THAT(shown_of(headway, id), !Catch::Contains(std::string{hook_secret}));
}

}  // namespace
}  // namespace headway::test
