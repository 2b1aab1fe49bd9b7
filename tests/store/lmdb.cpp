// What only a store in a folder can get wrong.
#include <catch2/catch.hpp>

#include "store/lmdb/backend.hpp"
#include "tests/support/temp_folder.hpp"

namespace headway::test {

TEST_CASE("a data folder has one user at a time") {
  const temp_folder folder;
  auto first = store::open_lmdb(folder.path(), 1 << 20);
  CHECK_THROWS_WITH(store::open_lmdb(folder.path(), 1 << 20),
                    Catch::Contains(folder.path().string() + " is in use"));
  first.reset();
  CHECK_NOTHROW(store::open_lmdb(folder.path(), 1 << 20));
}

TEST_CASE("a batch that outgrows the file writes nothing") {
  const temp_folder folder;
  const auto small = store::open_lmdb(folder.path(), 1 << 20);
  std::vector<store::row> rows{{store::table::items, "k", "fits"},
                               {store::table::bodies, "k", std::string(2 << 20, 'x')}};
  CHECK_FALSE(small->write(rows));
  CHECK(small->read()->scan(store::table::items, {.limit = 1}).empty());
  rows.pop_back();
  CHECK(small->write(rows));
}

}  // namespace headway::test
