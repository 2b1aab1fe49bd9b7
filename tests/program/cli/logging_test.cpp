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

}  // namespace headway::test
