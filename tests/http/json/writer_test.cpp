#include "http/json/writer.hpp"

#include <boost/json/value.hpp>
#include <catch2/catch.hpp>

namespace headway::http {

TEST_CASE("JSON text is written into other JSON as it is") {
  CHECK(with_raw({}, "a\"b", "1.0") == R"({"a\"b":1.0})");
  CHECK(with_raw({{"id", "["}}, "payload", R"("\ud800")") == R"({"id":"[","payload":"\ud800"})");

  json_writer batch;
  batch.object({{"lease", 1}}).name("items").array();
  batch.object({{"id", 2}}).name("payload").raw("[]").end();
  batch.object().end().raw("1e999");
  CHECK(batch.finish() == R"({"lease":1,"items":[{"id":2,"payload":[]},{},1e999]})");
}

}  // namespace headway::http
