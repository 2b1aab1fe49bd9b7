#include <boost/json/parse.hpp>
#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "tests/program/worker/helpers.hpp"

namespace headway::test {
namespace {

struct batch_of_three {
  /// Runs one batch, whose command writes these results and ends with that status.
  run_result answer(const std::string& results, int status) const {
    write_file(headway.folder() / "results", results);
    return headway.run(work_on(
        {"--drain", "--batch", "10"},
        fmt::format("cat; cat results >>$HEADWAY_RESULTS; echo $HEADWAY_RESULTS >name; exit {}", status)));
  }

  std::string states() const {
    return fmt::format("{} {} {}", headway.state(a), headway.state(b), headway.state(c));
  }

  server headway;
  std::string a = headway.push({.head = "A", .number = 1});
  std::string b = headway.push({.head = "B", .number = 2});
  std::string c = headway.push({.head = "C", .number = 3});
};

}  // namespace

TEST_CASE_METHOD(batch_of_three, "a batch is one array of items, which the exit status settles") {
  const boost::json::value input = boost::json::parse(answer("", 0).out);
  REQUIRE(input.as_array().size() == 3);
  CHECK(input.at_pointer("/1/id").as_string() == b);
  CHECK(input.at_pointer("/2/payload/pull_request/head/sha") == "C");
  CHECK(states() == "completed completed completed");
  const std::string name = file_of(headway, "name");
  CHECK_FALSE(std::filesystem::exists(name.substr(0, name.size() - 1)));
}

TEST_CASE_METHOD(batch_of_three,
                 "an item's own result outranks the exit status, however the file was saved") {
  answer(fmt::format("\uFEFF{{\"id\": \"{}\", \"outcome\": \"Completed\", \"error\": null}}\r\n\r\n"
                     "{{\"id\": \"{}\", \"outcome\": \"failed\", \"error\": \"it is locked\"}}",
                     a, b),
         1);
  CHECK(states() == "completed failed retryable");
  CHECK(headway.item(b).text("/error") == "it is locked");
}

TEST_CASE_METHOD(batch_of_three, "a result that cannot be read completes nothing by default, and is named") {
  const std::string bad = GENERATE("{\"id\": \"ID\", \"outcome\": \"done\"}", "{\"id\": \"ID\", \"outc",
                                   "{\"id\": \"another\", \"outcome\": \"failed\"}",
                                   "{\"id\": \"ID\", \"outcome\": \"retry\", \"retry_in_ms\": -1}");
  std::string line = bad;
  if (line.contains("ID")) line.replace(line.find("ID"), 2, b);
  answer(fmt::format("{{\"id\": \"{}\", \"outcome\": \"completed\"}}\n{}\n", a, line), 0);
  CHECK(states() == "completed retryable retryable");
  CHECK_THAT(headway.item(c).text("/error"), Catch::StartsWith("line 2 of HEADWAY_RESULTS"));
}

TEST_CASE_METHOD(batch_of_three,
                 "a command that wrongly calls an item superseded pays an attempt, and so cannot loop") {
  answer(fmt::format(R"({{"id": {}, "outcome": "superseded"}})", a), 0);
  CHECK(states() == "retryable completed completed");
  CHECK(headway.item(a).text("/error") == "it was reported superseded, but nothing newer covers it");
}

}  // namespace headway::test
