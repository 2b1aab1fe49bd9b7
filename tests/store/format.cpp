#include <algorithm>
#include <limits>
#include <random>

#include <catch2/catch.hpp>

#include "store/base/text.hpp"
#include "store/format/archive.hpp"
#include "store/format/body.hpp"
#include "store/format/keys.hpp"
#include "store/format/lenient.hpp"
#include "store/format/seal.hpp"
#include "tests/store/fixture.hpp"

namespace headway::test {
namespace {

/// No field has its default, so one that is not stored shows.
item item_with_everything() {
  return {.id = {1},
          .lane = {"lane"},
          .key = {"key"},
          .facts = {.role = item_role::closing,
                    .source = "source",
                    .delivery_id = "delivery",
                    .event = "event",
                    .action = "action",
                    .repository = "repository",
                    .number = 2,
                    .version = timestamp{-3, 4},
                    .head = "head",
                    .before = "before",
                    .reopens = true,
                    .push = true,
                    .on_branch = true,
                    .several_refs = true,
                    .draft = true,
                    .closed = true,
                    .time_lags = true,
                    .stage = run_stage::ended,
                    .lacks = needed_fact::time,
                    .work = "work",
                    .ref = "ref",
                    .base = "base",
                    .sender = "sender",
                    .clone_url = "clone",
                    .hook_id = "hook",
                    .command = true,
                    .shaped_by = {"rule"},
                    .group = "group",
                    .priority = duration{-5},
                    .lock = "lock",
                    .once = true,
                    .writers_only = true,
                    .tells_state = true,
                    .base_before = "old base",
                    .origin = head_origin::fork,
                    .fork_owner = {"owner", 30, true, true},
                    .commenter = account{"commenter", 31, true},
                    .is_public = true,
                    .subject = "subject",
                    .from_item = item_id{4},
                    .repository_id = "42"},
          .payload = {body_id{5}, 6, producer{"7", 8}},
          .state = item_state::superseded,
          .arrival = std::numeric_limits<serial>::max(),
          .received_at = at_second(9),
          .changed_at = at_second(10),
          .not_before = at_second(11),
          .attempts = 12,
          .error = {"\0\xff", 2},
          .lease =
              lease_terms{
                  {"token"}, "worker", "claim", duration{13}, duration{14}, at_second(15), at_second(16), 17},
          .claimed_in = "old group",
          .inherited_place = at_second(3),
          .superseded_by = item_id{18},
          .reason = supersede_reason::duplicate,
          .by_close = true,
          .ahead = true,
          .forced = true,
          .asked_for = true,
          .ever_completed = true,
          .delivery_per_lane = true,
          .removed = true,
          .issued = review_tuple{19, 20},
          .overtaken = true,
          .last_completed_head = "done",
          .publishes = review_tuple{21, 22},
          .standby = artifact{body_id{23}, 24},
          .absorbed = 2,
          .legacy_key = "legacy",
          .result_in = result_address{{"lane"}, {"key"}},
          .url = "url",
          .outputs = {{27, 28}},
          .has_printed = true,
          .second_chances = 29,
          .learnt = pull_code{"learnt", account{"guest"}},
          .allowed = true,
          .untrusted = distrust::head,
          .has_provenance = true,
          .by_stranger = true,
          .with_status = true,
          .receipts = {{{"ended"}, outcome::park, item_state::parked}},
          .history = {{at_second(25), item_state::failed, cause::cancelled, "by", "note", item_id{26}}}};
}

}  // namespace

TEST_CASE("every field of a record reads back") {
  const item full = item_with_everything();
  CHECK(store::decode<item>("k", store::encode("k", full)) == full);
  CHECK(store::decode<item>("k", store::encode("k", item{})) == item{});
  const store::lineage_row row{
      {"key"},
      {1,
       2,
       3,
       at_second(4),
       at_second(5),
       next_visit{at_second(6), at_second(7), 8, at_second(9), true, at_second(1), duration{2}, "group", 3},
       at_second(10),
       at_second(11),
       item_id{12},
       fence{{13, 14}, item_id{15}, true},
       latest_run{16, true, true},
       "head",
       settled_tie{{17}, 18},
       {"ignored"},
       {"allowed"},
       "group",
       2,
       true,
       true,
       19}};
  CHECK(store::decode<store::lineage_row>("k", store::encode("k", row)) == row);
}

TEST_CASE("the bytes of format 1 stay as they are") {
  const std::string record = store::encode("k", store::delivery_record{{300}, {"a"}, {"bc"}, true});
  CHECK(to_hex(store::unseal("k", record)) == "d804026104626302");
  CHECK(to_hex(store::key_of(lane_name{"a"}, item_state::parked, item_id{258})) == "0161038000000000000102");
}

TEST_CASE("any flipped bit, lost byte or wrong key shows as damage") {
  const std::string record = store::encode("k", item_with_everything());
  CHECK_FALSE(store::decode_if_sound<item>("j", record));
  for (std::size_t n = 0; n < record.size(); ++n) {
    std::string flipped = record;
    flipped[n] = static_cast<char>(flipped[n] ^ (1 << (n % 8)));
    REQUIRE_FALSE(store::decode_if_sound<item>("k", flipped));
    REQUIRE_FALSE(store::decode_if_sound<item>("k", record.substr(0, n)));
  }
}

TEST_CASE("a record with a good seal is still refused if it is cut short or too long") {
  const std::string shortest{store::unseal("k", store::encode("k", item{}))};
  for (std::size_t n = 0; n < shortest.size(); ++n)
    REQUIRE_THROWS_AS(store::decode<item>("k", store::seal("k", shortest.substr(0, n))), store::damaged);
  const std::string content{store::unseal("k", store::encode("k", item_with_everything()))};
  CHECK_THROWS_AS(store::decode<item>("k", store::seal("k", content + std::string(content.size(), '\0'))),
                  store::damaged);
}

TEST_CASE("fields that were added to a record may be missing at its end") {
  const auto encoded = [](int number, const std::string& text) {
    store::encoder out;
    out(true);
    out.added(number, text);
    return out.take();
  };
  CHECK(to_hex(encoded(0, "")) == "02");
  CHECK(to_hex(encoded(3, "")) == "0206");
  CHECK(to_hex(encoded(0, "a")) == "02000261");

  const std::string shorter = encoded(3, "");
  store::decoder in{shorter};
  std::tuple<bool, int, std::string> read;
  in(std::get<0>(read));
  in.added(std::get<1>(read), std::get<2>(read));
  CHECK(read == std::tuple{true, 3, ""});
}

TEST_CASE("an item of format 1 is known for the push that it is") {
  const auto read = [](const char* key, const char* event, const char* action) {
    const item old{.key = {key},
                   .facts = {.event = event, .action = action, .repository = "a/b", .head = "B"}};
    const item_facts facts = store::decode<item>("k", store::encode("k", old)).facts;
    return std::tuple{facts.push, facts.on_branch, facts.time_lags, facts.ref};
  };
  CHECK(read("s:a/b@refs/heads/x", "push", "") == std::tuple{true, true, false, "refs/heads/x"});
  CHECK(read("s:a/b@refs/tags/x", "repo", "push") == std::tuple{false, false, false, ""});
  CHECK(read("s:a/b#7", "pull_request", "synchronized") == std::tuple{true, false, true, ""});
  CHECK(read("s:a/b#7", "pull_request", "opened") == std::tuple{false, false, false, ""});
}

TEST_CASE("keys sort as their numbers do, and a prefix selects only its own") {
  std::mt19937_64 random{1};
  for (unsigned n = 0; n < 1000; ++n) {
    const auto a = static_cast<std::int64_t>(random()) >> (n % 64);
    const auto b = static_cast<std::int64_t>(random()) >> (n % 64);
    REQUIRE((store::key_of(a) < store::key_of(b)) == (a < b));
    REQUIRE(store::id_ending(store::key_of(hooks, a)) == item_id{a});
  }
  CHECK_FALSE(store::key_of(lane_name{"ab"}).starts_with(store::key_of(lane_name{"a"})));
  CHECK(store::under("a\xff\xff", 1).to == "b");
  CHECK(store::under("\xff", 1).to.empty());
}

TEST_CASE("a body is stored smaller, and comes back with its format and headers") {
  const std::string bytes(GENERATE(0, 100'000), 'x');
  const header_list headers{{"X-GitHub-Event", "push"}};
  const packed_body packed = pack_body(bytes, body_format::form, headers);
  CHECK(packed.record->size() < 1000);
  const body unpacked = unpack_body(*packed.record);
  CHECK(unpacked.bytes == bytes);
  CHECK(unpacked.format == body_format::form);
  CHECK(unpacked.headers == headers);
  CHECK_THROWS_AS(unpack_body(packed.record->substr(1)), store::damaged);
}

}  // namespace headway::test
