#include <random>

#include <catch2/catch.hpp>

#include "store/base/text.hpp"
#include "store/base/time.hpp"
#include "store/model/ids.hpp"
#include "store/model/lane.hpp"

namespace headway::test {

TEST_CASE("every spelling of a time reads as the same moment") {
  const std::string written = GENERATE(
      "2024-02-29T12:30:05Z", "2024-02-29t12:30:05z", "2024-02-29 12:30:05 UTC", "2024-02-29 14:30:05 +0200",
      "2024-02-29T07:00:05-05:30", "2024-03-01T00:30:05+12:00", "2024-02-29T12:30:05.000000+00:00");
  CAPTURE(written);
  CHECK(parse_time(written) == timestamp{1'709'209'805});
}

TEST_CASE("a time that is ambiguous or impossible is refused") {
  const std::string written =
      GENERATE("", "2024-02-29", "2024-02-29T12:30:05", "2023-02-29T12:30:05Z", "2024-00-10T12:30:05Z",
               "2024-02-29T24:00:00Z", "24-02-29T12:30:05Z", "infinite-future", "2024-02-29T12:30:05.Z",
               "2024-02-29T12:30:05Zx", "2024-02-29T12:30:05+24:00", "2024-02-29 12:30:05 CET", "1709209805");
  CAPTURE(written);
  CHECK_FALSE(parse_time(written));
}

TEST_CASE("a time is written with the digits that it needs, and reads back") {
  CHECK(format_time(timestamp{0, 120'000'000}) == "1970-01-01T00:00:00.120Z");
  CHECK(format_time(to_time_point({-1, 999'999'999})) == "1969-12-31T23:59:59.999Z");
  CHECK(parse_time("1970-01-01T00:00:00.1234567899Z") == timestamp{0, 123'456'789});

  std::mt19937_64 random{1};
  std::uniform_int_distribution<std::int64_t> years_0_to_9999{-62'167'219'200, 253'402'300'799};
  for (int n = 0; n < 1000; ++n) {
    const timestamp time{years_0_to_9999(random), static_cast<std::int32_t>(random() % 1'000'000'000)};
    REQUIRE(parse_time(format_time(time)) == time);
  }
}

TEST_CASE("a duration is numbers with units") {
  CHECK(parse_duration("250ms") == duration{250});
  CHECK(parse_duration("0s") == duration{0});
  CHECK(parse_duration("5m") == duration{300'000});
  CHECK(parse_duration("2h") == duration{7'200'000});
  CHECK(parse_duration("7d") == duration{604'800'000});
  CHECK(parse_duration("1.5s") == duration{1500});
  CHECK(parse_duration("1h30m") == duration{5'400'000});
  CHECK(parse_duration("1.5d1m") == duration{129'660'000});
  for (const char* written :
       {"", "5", "s", "-1s", "1us", "inf", "d", "1h2d", "1d-1h", "1w", "40000d", "99999999999999999999ms"}) {
    CAPTURE(written);
    CHECK_FALSE(parse_duration(written));
  }
}

TEST_CASE("spans and sizes are shown in their largest units") {
  CHECK(format_duration(duration{0}) == "0s");
  CHECK(format_duration(duration{250}) == "250ms");
  CHECK(format_duration(duration{42'900}) == "42s");
  CHECK(format_duration(duration{185'000}) == "3m 5s");
  CHECK(format_duration(std::chrono::hours{48}) == "2d");
  CHECK(format_size(512) == "512 B");
  CHECK(format_size(1536) == "1.5 KiB");
  CHECK(format_size(32 << 20) == "32 MiB");
}

TEST_CASE("a sender's text is made safe without losing what is sound") {
  CHECK(valid_utf8("é\n\xff\xc3(\xed\xa0\x80") == "é\n\uFFFD\uFFFD(\uFFFD");
  CHECK(start_of("aéb", 2) == "a");
  CHECK(start_of("aéb", 3) == "aé");
  CHECK(end_of("aéb", 3) == "…éb");
  CHECK(printable("é\x1b[2J\n\u009b\u2028") == "é\\u001b[2J\\u000a\\u009b\\u2028");
  CHECK(lower_case("Acme/ÄPP") == "acme/Äpp");
  CHECK(to_hex({"\0\x0f\xff", 3}) == "000fff");
  CHECK(random_hex(16).size() == 32);
  CHECK(random_hex(16) != random_hex(16));
}

TEST_CASE("ids and names read back, and nothing else does") {
  CHECK(parse_item_id(to_string(item_id{41})) == item_id{41});
  for (const char* written : {"", "0", "-1", "4x", " 4", "9223372036854775808"})
    CHECK_FALSE(parse_item_id(written));
  CHECK(enum_named<item_state>(name_of(item_state::parked)) == item_state::parked);
  CHECK_FALSE(enum_named<item_state>("park"));
}

}  // namespace headway::test
