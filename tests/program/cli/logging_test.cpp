#include <ranges>

#include <boost/json/parse.hpp>
#include <catch2/catch.hpp>

#include "tests/support/server.hpp"

namespace headway::test {

TEST_CASE("users' text cannot forge a log line, as text or as JSON") {
  const std::string format = GENERATE("text", "json");
  const server headway{"log_format = '" + format + "'\n[lanes.webhooks]\ncommand = ['true']"};
  headway.post("/v1/lanes/webhooks/items", R"({"key": "a\"\nforged\u001b[2J", "payload": 1})");
  headway.await_log("completed (ran");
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
  server headway{"[lanes.webhooks]\ncommand = ['sh', '-c', 'seq -f %01000g $HEADWAY_KEY >&2']"};
  headway.stop();
  const program piped{{"sh", "-c",
                       "headway serve --config headway.toml 2>&1 | { until test -e go; do sleep 0.05; done; "
                       "grep dropped --line-buffered; }"},
                      {.folder = headway.folder()}};
  until([&] { return headway.run({"status"}).status == 0; });
  const auto print_lines = [&](const std::string& count) {
    const reply item = headway.post("/v1/lanes/webhooks/items", R"({"payload":1,"key":")" + count + "\"}");
    until([&] { return headway.state(item.text("/id")) == "completed"; });
  };
  print_lines("17000");
  write_file(headway.folder() / "go", "");
  until([&] {
    print_lines("1");
    return !piped.out().empty();
  });
  CHECK_THAT(piped.out(), Catch::Contains("lines of the log were dropped"));
}

}  // namespace headway::test
