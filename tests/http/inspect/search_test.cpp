#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "http/inspect/search_text.hpp"
#include "tests/support/server.hpp"
#include "tools/headway/client/api.hpp"

namespace headway::test {

TEST_CASE("the commit in a tab's address is read, on every forge") {
  for (const char* url :
       {"https://github.com/acme/app/pull/7/files/ABCD123",
        "<https://github.com/acme/app/pull/7/files/abcd123>",
        "github.com/acme/app/pull/7/files/0000000..abcd123#diff-1f",
        "github.com/acme/app/pull/7/changes/abcd123?w=1", "github.com/acme/app/pull/7/changes/BASE..abcd123",
        "github.com/acme/app/pull/7/commits/abcd123.patch",
        "github.com/acme/app/pull/7/checks?check_run_id=1&sha=abcd123",
        "https://gitea.example/acme/app/pulls/7/files/0000000...abcd123",
        "https://gitlab.com/acme/app/-/merge_requests/7/diffs?commit_id=abcd123",
        "https://bitbucket.org/acme/app/pull-requests/7/commits/abcd123",
        "https://git.example/projects/ACME/repos/app/pull-requests/7/diff?since=0000000&until=abcd123",
        "https://dev.azure.com/org/acme/_git/app/pullrequest/7?_a=files&commitId=abcd123"}) {
    CAPTURE(url);
    const http::search_text read = http::read_search_text(url);
    CHECK(read.commit == "abcd123");
    CHECK(read.subjects.front() == "acme/app#7");
  }
  for (const char* url : {"github.com/acme/app/commit/abcd123", "github.com/acme/app/compare/main...abcd123"})
    CHECK(http::read_search_text(url).commit == "abcd123");
  for (const char* url :
       {"github.com/acme/app/pull/7/files#diff-abcd123", "github.com/commits/cafe/pull/7",
        "github.com/acme/app/commits/feedback",
        "https://gitlab.com/acme/app/-/merge_requests/7/diffs?diff_id=1234&start_sha=abcd123"})
    CHECK(http::read_search_text(url).commit.empty());
}

TEST_CASE("a pull request is found among many sources and lanes, and by its number if its key is long",
          "[every-store]") {
  std::string settings = "[sources.github]\nsecret = 'env:GITHUB_WEBHOOK_SECRET'\n[lanes.webhooks]\n";
  for (int n = 0; n < 80; ++n)
    settings += fmt::format(
        "[sources.s{0}]\nprovider = 'github'\nsecret = 'env:GITHUB_WEBHOOK_SECRET'\n"
        "lanes = ['l{0}']\n[lanes.l{0}]\n",
        n);
  const server headway{settings};
  const auto found = [&](const std::string& text) {
    return headway.get("/v1/search" + client::query({{"q", text}})).text("/matches/0/item/id");
  };
  const std::string near = headway.push({});
  const std::string far = headway.push({.number = 17, .repository = std::string(200, 'x') + "/lib"});
  CHECK(found("Acme/App#7") == near);
  CHECK(found("#7") == near);
  CHECK(found("lib#17") == far);
  CHECK(found("acme/app#17").empty());
}

}  // namespace headway::test
