#include "tools/headway/terminal/output_filter.hpp"

#include <catch2/catch.hpp>

namespace headway::terminal {

TEST_CASE("a run's output loses its escapes and keeps its progress bars, wherever it is cut") {
  const std::string_view printed = "\x1b]0;title\a\x1b[?25l\x1b[1;31m10%\r99%\x1b[0m\r\n\tdone\a\x1b[2J\n";
  for (std::size_t cut = 0; cut <= printed.size(); ++cut) {
    CAPTURE(cut);
    output_filter filter;
    const std::string first = filter.pass(printed.substr(0, cut));
    CHECK(first + filter.pass(printed.substr(cut)) == "10%\r\x1b[K99%\n\tdone\\u0007\n");
  }
}

}  // namespace headway::terminal
