#include "http/json/view.hpp"

#include <random>

#include <boost/json.hpp>
#include <catch2/catch.hpp>

namespace headway::http {
namespace {

json_view parsed(std::string_view text) {
  const auto view = json_view::parse(text);
  REQUIRE(view);
  return *view;
}

boost::json::value random_value(std::mt19937& random, int depth) {
  static const std::vector<std::string> pieces{"a",  "\"", "\\", "\n", "\x01",       "é",
                                               "🚀", "/",  "~",  "}",  "plain text "};
  const auto text = [&random] {
    std::string out;
    for (auto left = random() % 12; left > 0; --left) out += pieces[random() % pieces.size()];
    return out;
  };
  boost::json::array array;
  boost::json::object object;
  switch (random() % (depth == 0 ? 4 : 8)) {
    case 0:
      return nullptr;
    case 1:
      return random() % 2 == 0;
    case 2:
      return static_cast<std::int64_t>(random()) - 2'000'000'000;
    case 3:
      return boost::json::string{text()};
    case 4:
      for (auto left = random() % 6; left > 0; --left) array.push_back(random_value(random, depth - 1));
      return array;
    default:
      for (auto left = random() % 6; left > 0; --left) object[text()] = random_value(random, depth - 1);
      return object;
  }
}

std::string pointer_token(std::string_view name) {
  std::string token = "/";
  for (const char c : name) {
    if (c == '~' || c == '/') token += '~';
    if (c == '~') token += '0';
    if (c != '~') token += c == '/' ? '1' : c;
  }
  return token;
}

/// Rebuilds a value through the view, reaching each child both by walking and by its pointer.
boost::json::value rebuilt(const json_view& root, const json_view& view, const std::string& pointer) {
  REQUIRE(root.at(pointer).value().text().begin() == view.text().begin());
  boost::json::array array;
  boost::json::object object;
  for (const json_view& each : view.elements())
    array.push_back(rebuilt(root, each, pointer + "/" + std::to_string(array.size())));
  for (const auto& [name, each] : view.members())
    object[name] = rebuilt(root, each, pointer + pointer_token(name));
  if (view.kind() == json_kind::array) return array;
  if (view.kind() == json_kind::object) return object;
  if (view.string()) return boost::json::string{*view.string()};
  if (view.integer()) return *view.integer();
  if (view.boolean()) return *view.boolean();
  return nullptr;
}

TEST_CASE("a value keeps the very bytes that it was sent in") {
  const json_view root = parsed(
      "\xEF\xBB\xBF \r\n"
      R"({"big": 123456789012345678901234567890e999, "odd" : [ "\ud83d\u001B" , -0.0 ] } )");
  CHECK(root.at("/big")->text() == "123456789012345678901234567890e999");
  CHECK(root.at("/odd")->text() == R"([ "\ud83d\u001B" , -0.0 ])");
  CHECK(root.text().starts_with('{'));
  CHECK(root.text().ends_with('}'));
}

TEST_CASE("a string is always UTF-8") {
  CHECK(parsed(R"("\ud83d\ude80 \u00e9\n\/")").string() == "🚀 é\n/");
  CHECK(parsed(R"("\ud83d cut")").string() == "\uFFFD cut");
  CHECK(parsed(R"("\ude80\ud83d\u0041\ud83d")").string() == "\uFFFD\uFFFDA\uFFFD");
  CHECK(parsed(R"("\u0000")").string() == std::string(1, '\0'));
}

TEST_CASE("only a whole number that fits is an integer") {
  CHECK(parsed("-9223372036854775808").integer() == std::numeric_limits<std::int64_t>::min());
  for (const char* text : {"9223372036854775808", "1.0", "1e3", R"("1")", "true"})
    CHECK(!parsed(text).integer());
}

TEST_CASE("a pointer finds the first member of a name, however that is spelled, or nothing") {
  const json_view root = parsed(R"({"\u0061":1,"a":2,"":{"x/y~":[5,6]},"s":"text"})");
  CHECK(root.integer_at("/a") == 1);
  CHECK(root.integer_at("//x~1y~0/1") == 6);
  for (const char* pointer : {"a", "/b", "/a/0", "/s/0", "//x~1y~0/2", "//x~1y~0/-1", "/~"})
    CHECK(!root.at(pointer));
  CHECK(root.members(2).size() == 2);
}

TEST_CASE("what is not JSON is refused with its offset") {
  const auto [text, detail] = GENERATE(table<std::string, std::string>({
      {"", "a value at byte 0, where the text ends"},
      {"Hello", "a value at byte 0"},
      {"\xEF\xBB\xBF[1,]", "a value at byte 6"},
      {"{\"a\":1,}", "a name in double quotes at byte 7"},
      {"{\"a\" 1}", "a colon at byte 5"},
      {"[01]", "a comma or ] at byte 2"},
      {"1.", "a digit at byte 2, where the text ends"},
      {"{} {}", "nothing more at byte 3"},
      {"\"line\nbreak\"", "an escape in place of a control character at byte 5"},
      {R"("\x")", "an escape at byte 2"},
      {R"("\u12g4")", "a hex digit at byte 5"},
      {"\"caf\xE9\"", "UTF-8 at byte 4"},
      {"\"\xC0\xAF\"", "UTF-8 at byte 1"},
      {"\"\xED\xA0\x80\"", "UTF-8 at byte 1"},
      {"\"no end in sight", "a closing quote at byte 16, where the text ends"},
  }));
  const auto view = json_view::parse(text);
  REQUIRE(!view);
  CHECK(view.error().code == refusal_code::invalid_json);
  CHECK(view.error().detail == "not JSON: expected " + detail);
}

TEST_CASE("nesting stops at 128") {
  const auto nested = [](std::size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  CHECK(json_view::parse(nested(128)));
  CHECK(!json_view::parse(nested(129)));
  CHECK(json_view::parse("[" + nested(129) + ",7]", 130)->integer_at("/1") == 7);
  CHECK_THAT(json_view::parse(nested(1'000'000)).error().detail,
             Catch::Contains("no deeper than 128 at byte 128"));
}

TEST_CASE("random documents read as Boost.JSON reads them, whole or damaged") {
  std::mt19937 random{1};
  for (int round = 0; round < 300; ++round) {
    const boost::json::value value = random_value(random, 6);
    const std::string text = boost::json::serialize(value);
    CAPTURE(text);
    const json_view root = parsed(text);
    REQUIRE(rebuilt(root, root, "") == value);

    for (int damage = 0; damage < 20; ++damage) {
      constexpr std::string_view bytes = "\"\\{}[],: -.0t\n\x01\x80\xF0";
      std::string changed = text;
      changed.replace(random() % changed.size(), random() % 2, random() % 2, bytes[random() % bytes.size()]);
      CAPTURE(changed);
      boost::json::error_code error;
      boost::json::parse(changed, error);
      REQUIRE(json_view::parse(changed).has_value() == !error);
    }
  }
}

}  // namespace
}  // namespace headway::http
