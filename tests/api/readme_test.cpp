#include <catch2/catch.hpp>

#include "tests/api/requests.hpp"

namespace headway::test {

TEST_CASE("the README's first steps run the newer push only, and say why") {
  const server headway;
  const std::string examples = HEADWAY_SOURCE_DIR "/docs/examples/";
  REQUIRE(headway
              .run({"send", "--to", headway.hook_url(), "--secret", std::string{hook_secret},
                    examples + "push-2.json", examples + "push-1.json"})
              .status == 0);
  CHECK(headway.run({"work", "--drain", "--", "sh", "-c", "echo \"planning $HEADWAY_HEAD\""}).out ==
        "planning " + std::string(40, '2') + "\n");
  CHECK_THAT(headway.run({"explain", "acme/app#7"}).out, Catch::Contains("superseded"));
}

}  // namespace headway::test
