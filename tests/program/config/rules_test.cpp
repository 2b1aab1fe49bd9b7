// What check-config says of rules and fan-out.
#include <catch2/catch.hpp>

#include "tests/support/server.hpp"

namespace headway::test {
namespace {

run_result check_file(const std::string& toml) {
  const temp_folder folder;
  write_file(folder.path() / "headway.toml", toml);
  return run_headway({"check-config", "headway.toml"}, {.folder = folder.path()});
}

TEST_CASE("a wrong rule is named with its line and the nearest right word") {
  const auto [rule, complaint] = GENERATE(table<std::string, std::string>({
      {"when = { brnach = 'a' }", "did you mean branch?"},
      {"when = { text = { regex = '(' } }", "when.text is not a regular expression"},
      {"when = { text = { regexp = 'a' } }", "did you mean regex?"},
      {"when = { bot = 'yes' }", "when.bot must be true or false"},
      {"when = { base = [] }", "is an empty list"},
      {"unless = {}", "could never match"},
      {"key = '{repo}'", "has the unknown part {repo}"},
      {"version = '{/a'", "must have each part between { and }"},
      {"role = 'barier'", "did you mean barrier?"},
      {"wrok = 'a'", "did you mean work?"},
  }));
  const run_result checked = check_file("[[lanes.webhooks.rules]]\nignore = true\n" + rule);
  CHECK(checked.status == 1);
  CHECK_THAT(checked.err,
             Catch::Contains("headway.toml:3: lanes.webhooks.rules[0].") && Catch::Contains(complaint));
}

TEST_CASE("a rule, a route or a listed event that can never work is warned of") {
  const auto [more, warning] = GENERATE(table<std::string, std::string>({
      {"[[lanes.unfed.rules]]\nignore = true", "lanes.unfed.rules[0] can never match"},
      {"[[lanes.webhooks.rules]]\nwhen = { source = 'other' }\nignore = true", "no source that it allows"},
      {"[[lanes.webhooks.rules]]\nwhen = { base = 'a' }\nunless = { base = ['a', 'b'] }\nignore = true",
       "its unless holds"},
      {"[[lanes.webhooks.rules]]\nwhen = { event = 'pull_request.opened' }\nrole = 'barrier'",
       "rules[1] never has an effect"},
      {"[[lanes.webhooks.rules]]\nwhen = { event = 'pul_request' }\nignore = true",
       "did you mean pull_request?"},
      {"[sources.bitbucket]\n[[lanes.webhooks.rules]]\nwhen = { labels = 'a' }\nignore = true",
       "asks for labels, which the bitbucket"},
      {"[sources.github]\nroutes = [{ events = ['push'], lane = 'webhooks' }, { events = ['push'], lane = "
       "'webhooks' }]",
       "routes[1] can never match push"},
      {"[sources.github]\nreplaceable = ['release']", "lists release as replaceable"},
  }));
  const std::string sound = "[[lanes.webhooks.rules]]\nwhen = { event = 'pull_request' }\nrole = 'plain'\n";
  CHECK(check_file(sound).err.empty());
  CHECK_THAT(check_file(sound + more).err, Catch::Contains(warning));
}

TEST_CASE("a dry run needs no server and no secret") {
  const temp_folder folder;
  write_file(folder.path() / "headway.toml", R"(
    sources.github = { secret = "env:NOT_SET", lanes = ["a", "b"] }
    lanes.a.rules = [{ name = "all", ignore = true }]
    lanes.b = {})");
  const run_result tried = run_headway({"send", "--dry-run", "--config", "headway.toml", "-"},
                                       {.input = pull_request{}.json(), .folder = folder.path()});
  CHECK_THAT(tried.out, Catch::Contains("repository  acme/app\n") &&
                            Catch::Contains("a: ignored\nrules  all\n") &&
                            Catch::Contains("github:acme/app#7\n"));
}

}  // namespace
}  // namespace headway::test
