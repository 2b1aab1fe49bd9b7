// The parser alone: nothing here is sent anywhere.
#include <catch2/catch.hpp>

#include "http/survey/finding.hpp"

namespace headway::test {
namespace {

TEST_CASE("a repository's address is read as people copy it") {
  const auto [written, origin] = GENERATE(table<std::string, std::string>(
      {{"https://git.example.com/dev/app", "https://git.example.com"},
       {"https://git.example.com/dev/app.git", "https://git.example.com"},
       {"https://git.example.com/dev/app.git/", "https://git.example.com"},
       {" HTTPS://Git.Example.com//dev/app/\r\n", "https://git.example.com"},
       {"http://git.example.com:3000/dev/app/pulls/3/files?w=1#diff-a@b", "http://git.example.com:3000"},
       {"https://git.example.com/dev/app?tab=readme", "https://git.example.com"},
       {"https://git.example.com/dev/app/src/branch/main/a%20b/@c.md", "https://git.example.com"},
       {"https://dev:p@ss@git.example.com/dev/app.git", "https://git.example.com"},
       {"git.example.com/dev/app", "https://git.example.com"},
       {"git.example.com:8443/dev/app", "https://git.example.com:8443"},
       {"git@git.example.com:dev/app.git", "https://git.example.com"},
       {"git@git.example.com:/dev/app", "https://git.example.com"},
       {"git.example.com:dev/app", "https://git.example.com"},
       {"ssh://git@git.example.com:2222/dev/app.git", "https://git.example.com"},
       {"http://[::1]:3000/dev/app", "http://[::1]:3000"}}));
  CAPTURE(written);
  const http::repository_address read = http::parse_repository_address(written).value();
  CHECK(read.forge_at(0) == origin);
  CHECK(read.repository_at(0, false) == "dev/app");
}

TEST_CASE("a forge may be under a path, and a project in subgroups") {
  const std::string page =
      GENERATE("", ".git", "/-/merge_requests/3/diffs", "/merge_requests/3", "/blob/main/a");
  const auto read = http::parse_repository_address("https://example.com/code/acme/ops/app" + page).value();
  CHECK(read.forge_at(1) == "https://example.com/code");
  CHECK(read.repository_at(1, true) == "acme/ops/app");
  CHECK(read.repository_at(0, true) == "code/acme/ops/app");
}

TEST_CASE("what is no repository's address is refused, and not repeated") {
  const std::string written =
      GENERATE("", "dev/app", "https://git.example.com", "https://dev:hunter2@git.example.com/dev",
               "https:///dev/app", "ftp://git.example.com/dev/app", "file:///srv/dev/app", "/srv/dev/app",
               "https://git.example.com/dev/../app", "https://git.example.com/dev/a\npp",
               "https://git.example.com:99999/dev/app", "git@git.example.com:app");
  CAPTURE(written);
  const auto read = http::parse_repository_address(written);
  REQUIRE(!read);
  CHECK(!read.error().contains("hunter2"));
}

TEST_CASE("the hosted forges are known by their whole names") {
  const auto hosted = [](const char* written) {
    const auto found = http::find_hosted(http::parse_repository_address(written).value());
    return found ? found->api_url + ' ' + found->name : "";
  };
  for (const char* each : {"https://github.com/acme/app/pull/7/files", "git@github.com:acme/app.git",
                           "http://www.github.com/acme/app", "ssh://git@ssh.github.com:443/acme/app"})
    CHECK(hosted(each) == "https://api.github.com acme/app");
  CHECK(hosted("https://acme.ghe.com/acme/app") == "https://api.acme.ghe.com acme/app");
  CHECK(hosted("git@gitlab.com:acme/ops/app.git") == "https://gitlab.com/api/v4 acme/ops/app");
  for (const char* each :
       {"https://github.com.example.com/acme/app", "https://github.com@example.com/acme/app",
        "https://example.com/github.com/acme/app"})
    CHECK(hosted(each).empty());
}

}  // namespace
}  // namespace headway::test
