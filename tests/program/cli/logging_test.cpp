#include <ranges>

#include <boost/json/parse.hpp>
#include <catch2/catch.hpp>

#include "tests/support/server.hpp"

namespace headway::test {

TEST_CASE("users' text cannot forge a log line, as text or as JSON") {
  const std::string format = GENERATE("text", "json");
  const server headway{"log_format = '" + format + "'\n[lanes.webhooks]\ncommand = ['true']"};
  headway.post("/v1/lanes/webhooks/items", R"({"key": "a\"\nforged\u001b[2J", "payload": 1})");
  until([&] { return headway.log().contains("completed (ran"); });
  const std::string log = headway.log();
  std::string messages = log;
  if (format == "json") {
    messages.clear();
    for (const auto line : std::views::split(log, '\n'))
      if (!line.empty()) messages += boost::json::parse(std::string_view{line}).at("message").as_string();
  }
  CHECK_THAT(messages, Catch::Contains(R"((a"\u000aforged\u001b[2J): completed)"));
}

TEST_CASE("a log that nobody reads stops nothing, and says later what it dropped") {
  server headway{"log_level = 'debug'"};
  headway.restart();  // Its file now has the ports that it got.
  headway.stop();
  const program piped{
      {"sh", "-c",
       "headway serve --config headway.toml 2>&1 | { until test -e go; do sleep 0.05; done; cat; }"},
      {.folder = headway.folder()}};
  until([&] { return headway.run({"status"}).status == 0; });
  const auto work = [&] {
    headway.post("/v1/lanes/webhooks/items", R"({"payload":1})");
    return headway.post("/v1/lanes/webhooks/claim", R"({"worker":")" + std::string(250, 'w') + "\"}").status;
  };
  for (int n = 0; n < 300; ++n) REQUIRE(work() == 200);
  write_file(headway.folder() / "go", "");
  until([&] { return work() == 200 && piped.out().contains("lines of the log were dropped"); });
}

}  // namespace headway::test
