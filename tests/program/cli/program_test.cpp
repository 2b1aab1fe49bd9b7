#include "tests/support/program.hpp"

#include <catch2/catch.hpp>

namespace headway::test {

TEST_CASE("help lists the commands under headings, and each has examples of its own") {
  const run_result help = run_headway({"--help"});
  CHECK(help.status == 0);
  CHECK_THAT(help.out, Catch::Matches("[^]*\nStart:\n[^]*  demo [^]*\nSend and work:\n[^]*  work [^]*"));
  CHECK(run_headway({}).out == help.out);

  const run_result work = run_headway({"work", "--help"});
  CHECK(work.status == 0);
  CHECK_THAT(work.out, Catch::Contains("Usage: headway work [OPTION...] [-- COMMAND [ARG...]]") &&
                           Catch::Contains("--timeout DURATION") && Catch::Contains("Examples:"));
  CHECK(run_headway({"help", "work"}).out == work.out);
}

TEST_CASE("the version is printed") {
  CHECK_THAT(run_headway({"--version"}).out, Catch::Matches(R"(headway \d+\.\d+\.\d+\n)"));
}

TEST_CASE("a wrong command line has status 2 and a message that names the mistake") {
  const auto [arguments, message] = GENERATE(table<std::vector<std::string>, std::string>({
      {{"wrok"}, "no command \"wrok\""},
      {{"\x1b[2J"}, "no command \"\\u001b[2J\""},
      {{"work"}, "command is required"},
      {{"work", "--lan", "x", "--", "true"}, "\"--lan\" is not expected"},
      {{"work", "--timeout", "10", "--", "true"}, "--timeout takes a duration"},
      {{"work", "--concurrency", "two", "--", "true"}, "--concurrency takes a whole number, not \"two\""},
      {{"work", "--concurrency=0", "--", "true"}, "--concurrency must be from 1 to 256"},
      {{"work", "--batch", "257", "--", "true"}, "--batch must be from 1 to 256"},
      {{"reconcile", "--lane"}, "--lane"},
      {{"reconcile", "--apply", "false"}, "\"false\" is not expected"},
  }));
  // Should one be accepted by mistake, it must not find a real server at the default address.
  const run_result done = run_headway(arguments, {.variables = {{"HEADWAY_API", "none://"}}});
  CHECK(done.status == 2);
  CHECK(done.out.empty());
  CHECK_THAT(done.err, Catch::Contains(message) && Catch::Contains("--help`."));
}

}  // namespace headway::test
