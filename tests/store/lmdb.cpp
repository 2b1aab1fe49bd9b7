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

TEST_CASE("a store that is past its size takes what is written, and has no room for new work") {
  const temp_folder folder;
  const std::vector<store::row> rows{{store::table::bodies, "k", std::string(2 << 20, 'x')}};
  CHECK(store::open_lmdb(folder.path(), 1 << 20)->write(rows));
  const auto again = store::open_lmdb(folder.path(), 1 << 20);
  CHECK(again->write(rows));
  CHECK_FALSE(again->has_room_for(1, 0));
}

TEST_CASE("damage to a table's last key does not make a change pass for a new row") {
  const temp_folder folder;
  std::vector<store::row> rows;
  for (const char last : std::string{"123456789"})
    rows.push_back({store::table::items, std::string{"row-"} + last, "old"});
  REQUIRE(store::open_lmdb(folder.path(), 1 << 20)->write(rows));
  std::string file = read_file(folder.path() / "data.mdb");
  file.replace(file.find("row-9"), 5, "row-0");
  write_file(folder.path() / "data.mdb", file);

  const auto damaged = store::open_lmdb(folder.path(), 1 << 20);
  const store::row changed{store::table::items, "row-3", "new"};
  REQUIRE(damaged->write({&changed, 1}));
  CHECK(damaged->read()->get(store::table::items, {&changed.key, 1}).front() == "new");
}

}  // namespace headway::test
