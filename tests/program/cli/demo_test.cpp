#include <csignal>

#include <catch2/catch.hpp>
#include <re2/re2.h>

#include "tests/support/server.hpp"

namespace headway::test {

TEST_CASE("the demo tells all its stories, whatever the user has set, and leaves nothing behind") {
  const temp_folder folder;
  write_file(folder.path() / "headway.toml", "not TOML");
  const run_result done = run_headway(
      {"demo"},
      {.variables = {{"TMPDIR", folder.path()}, {"HEADWAY_TOKEN", "mine"}, {"HEADWAY_API", "unusable:"}},
       .folder = folder.path()});
  CHECK(done.status == 0);
  CHECK(done.err.empty());
  CHECK_THAT(done.out, Catch::Contains("superseded by push 5") && Catch::Contains("superseded by closed") &&
                           Catch::Contains("4 runs instead of 13: 8 superseded, 1 duplicate dropped"));
  CHECK_THAT(done.out, Catch::Contains("commenting on acme/app#8: review of push 1, from CI attempt 2\n") &&
                           Catch::Contains("2 comments instead of 5: 2 deduplicated, 1 superseded"));
  CHECK(done.out.find("reviewing tiny/blog#1") < done.out.find("reviewing giant/monorepo#2"));
  CHECK_THAT(done.out, Catch::Contains("Acquiring the state lock") &&
                           Catch::Contains(R"("Thanks for looking!" is now ignored)") &&
                           Catch::Contains(R"("/plan" is now queued)"));
  remove(folder.path() / "headway.toml");
  CHECK(is_empty(folder.path()));
}

TEST_CASE("a kept demo has a working link and traffic until it is interrupted") {
  const temp_folder folder;
  const program demo{headway_with({"demo", "--keep"}), {.variables = {{"TMPDIR", folder.path()}}}};
  until([&] { return demo.out().contains("Ctrl-C"); });
  std::string url;
  std::string token;
  REQUIRE(RE2::PartialMatch(demo.out(), R"((http://127\.0\.0\.1:\d+)/#token=(\w+))", &url, &token));
  const auto previews = [&] {
    return fetch(url, {"GET", "/v1/lanes/previews", {{"Authorization", "Bearer " + token}}});
  };
  until([&] { return previews().number("/totals/queued") > 0; });

  demo.signal(SIGINT);
  CHECK(demo.wait().status == 0);
  CHECK(is_empty(folder.path()));
  CHECK_THROWS(previews());
}

}  // namespace headway::test
