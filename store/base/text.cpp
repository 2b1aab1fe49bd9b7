#include "store/base/text.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <boost/nowide/utf/utf.hpp>
#include <fmt/core.h>
#include <openssl/rand.h>

#include "store/base/ensure.hpp"

namespace headway {
namespace {

namespace utf = boost::nowide::utf;

/// Copies the text, spelling out the code points that `escaped` picks.
template <class Predicate>
std::string transcribe(std::string_view text, Predicate escaped) {
  std::string out;
  out.reserve(text.size());
  for (const char* next = text.begin(); next != text.end();) {
    const char* const start = next;
    const utf::code_point point = utf::utf_traits<char>::decode(next, text.end());
    if (point == utf::illegal || point == utf::incomplete) {
      out += "\uFFFD";
      next = start + 1;
    } else if (escaped(point)) {
      out += fmt::format("\\u{:04x}", point);
    } else {
      out.append(start, next);
    }
  }
  return out;
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string out{text};
  for (char& c : out)
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  return out;
}

std::string_view without_bom(std::string_view text) {
  constexpr std::string_view mark = "\uFEFF";
  return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

bool is_blank(std::string_view text) {
  return text.find_first_not_of(" \t\r\n") == std::string_view::npos;
}

bool has_control_character(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char c) { return c < ' ' || c == 0x7f; });
}

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string out;
  out.reserve(bytes.size() * 2);
  for (const unsigned char byte : bytes) out += {digits[byte / 16], digits[byte % 16]};
  return out;
}

std::string random_hex(std::size_t count) {
  std::string bytes(count, '\0');
  ensure(RAND_bytes(reinterpret_cast<unsigned char*>(bytes.data()), static_cast<int>(count)) == 1,
         "the system has a random source");
  return to_hex(bytes);
}

std::string valid_utf8(std::string_view text) {
  return transcribe(text, [](utf::code_point) { return false; });
}

std::string printable(std::string_view text) {
  return transcribe(text, [](utf::code_point point) {
    const bool control = point < 0x20 || (point >= 0x7f && point < 0xa0);
    const bool reorders = (point >= 0x2028 && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
    return control || reorders;
  });
}

std::string counted(std::int64_t count, std::string_view noun, std::string_view plural) {
  if (count != 1 && plural.empty()) return fmt::format("{} {}s", count, noun);
  return fmt::format("{} {}", count, count == 1 ? noun : plural);
}

std::string format_size(std::size_t bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB"};
  auto size = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; size >= 1024 && unit + 1 < units.size(); ++unit) size /= 1024;
  return fmt::format("{} {}", std::round(size * 10) / 10, units[unit]);
}

}  // namespace headway
