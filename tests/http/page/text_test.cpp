#include "store/base/text.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "actors/rules/status/standing.hpp"
#include "http/forges/gitea/writer.hpp"
#include "http/forges/gitlab/writer.hpp"
#include "http/page/comment_text.hpp"

namespace headway::test {
namespace {

using namespace std::string_literals;

const http::api_caller no_calls{nullptr};

std::string as_comment(std::string markdown, const http::forge_writer& forge) {
  return http::comment_text("<!-- m -->", "abc1234", std::move(markdown), forge.rules());
}

TEST_CASE("a comment has its marker and its commit first") {
  CHECK(as_comment("Fine\r\n<!-- open\n", http::github_writer{no_calls}) ==
        "<!-- m -->\nResult for commit abc1234\n\nFine\n<!-- open");
  CHECK(http::marker_for("plan") != http::marker_for(""));
}

TEST_CASE("nothing in a comment acts") {
  CHECK_THAT(as_comment("/merge\r/close\r\n\0/approve\na/b"s, *http::make_gitlab_writer(no_calls)),
             Catch::EndsWith("\n\n /merge\n /close\n /approve\na/b"));
  CHECK_THAT(as_comment("Closes #3, fixes: a/b#4, and fixes nothing", http::gitea_writer{no_calls}),
             Catch::EndsWith("Closes\u00a0#3, fixes:\u00a0a/b#4, and fixes nothing"));
}

TEST_CASE("a comment that is too long keeps its start and its end, each in its code block") {
  std::string output;
  for (int line = 0; line < 20'000; ++line) output += fmt::format("line {} é\n", line);
  const std::string text =
      as_comment("Failed\n````\n" + output + "```\n````\nThe end", http::github_writer{no_calls});
  CHECK(characters_in(text) <= 65'536);
  CHECK(text.size() > 60'000);
  CHECK_THAT(text, Catch::Contains("Failed\n````\nline 0 é\n") &&
                       Catch::EndsWith("line 19999 é\n```\n````\nThe end") &&
                       Catch::Contains("é\n````\n\n**This is too long") &&
                       Catch::Contains("here.**\n\n````\nline "));
}

TEST_CASE("a cut splits no character, makes no quick action, and fits whatever the fences are") {
  const std::string piece = GENERATE("é", "€/", "/", "`", "\n/");
  const auto gitlab = http::make_gitlab_writer(no_calls);
  http::page_rules small = gitlab->rules();
  small.max_comment = GENERATE(5000, 5001, 5002);
  std::string markdown;
  while (markdown.size() < 40'000) markdown += piece;
  const std::string text = http::comment_text("<!-- m -->", "", markdown, small);
  CHECK(valid_utf8(text) == text);
  CHECK(characters_in(text) <= small.max_comment);
  CHECK(!text.contains("\n/"));
}

TEST_CASE("of two pull requests with one head, a verdict outranks a stranger's wait, and that a skip") {
  using enum rules::standing;
  const auto shown = [](rules::standing first, rules::standing later, const char* its_key = "other") {
    const std::array all{rules::testimony{{1}, {"one"}, first, time_point{duration{1}}},
                         rules::testimony{{2}, {its_key}, later, time_point{duration{2}}}};
    return rules::deciding(all).says;
  };
  CHECK(shown(passed, outrun) == passed);
  CHECK(shown(passed, untrusted) == passed);
  CHECK(shown(passed, failed) == failed);
  CHECK(shown(failed, off_paths) == failed);
  CHECK(shown(untrusted, off_paths) == untrusted);
  CHECK(shown(untrusted, off_paths, "one") == off_paths);
  CHECK(shown(queued, passed) == queued);
  CHECK(shown(running, queued) == running);
}

}  // namespace
}  // namespace headway::test
