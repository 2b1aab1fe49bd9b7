#include "tools/headway/terminal/page.hpp"

#include <catch2/catch.hpp>

#include "tools/headway/terminal/line_editor.hpp"

namespace headway::terminal {

TEST_CASE("a table aligns what is printed, and leaves out an empty column") {
  page out{false};
  out.table({"KEY", "NOTE", ">N"}, {{"é", "", "7"}, {"a\x1b", "", "1000"}});
  CHECK(out.lines() == word_list{"KEY         N", "é           7", "a\\u001b  1000"});
}

TEST_CASE("a page's only control characters are its own colours") {
  page out{true};
  out.line({{"\x1b[2J\xc2\x9b", tone::red}});
  out.block("one\r\ntwo\rthree\n", "  ", tone::plain);
  CHECK(out.lines() == word_list{"\x1b[31m\\u001b[2J\\u009b\x1b[0m", "  one", "  two\\u000dthree"});
}

TEST_CASE("a line splits as in a shell, where # begins no comment") {
  CHECK(split_words("explain acme/app#7  'a b' c\\ d") == word_list{"explain", "acme/app#7", "a b", "c d"});
  CHECK(split_words("  ") == word_list{});
  CHECK_FALSE(split_words("explain 'open"));
}

}  // namespace headway::terminal
