#include "actors/rules/publication/legacy_key.hpp"

#include <catch2/catch.hpp>

namespace headway::test {

TEST_CASE("a legacy key means the row that came with it, before the one that has taken its artifact") {
  const auto row = [](serial id, std::string legacy_key) {
    return std::make_shared<const item>(item{.id = {id},
                                             .key = {"acme/app#7"},
                                             .payload = {.made_by = producer{"9", 1}},
                                             .legacy_key = std::move(legacy_key)});
  };
  const item_ptr kept = row(1, "acme/app#7@publish:8:1");
  const item_ptr duplicate = row(2, "acme/app#7@publish:9:1");
  CHECK(rules::item_named("acme/app#7@publish:9:1", std::vector{kept, duplicate}) == duplicate);
  CHECK(rules::item_named("acme/app#7@publish:9:1", std::vector{kept}) == kept);
  CHECK(rules::item_named("2", std::vector{kept}) == nullptr);
}

}  // namespace headway::test
