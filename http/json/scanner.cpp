#include "http/json/scanner.hpp"

#include <bit>
#include <cctype>
#include <cstdint>
#include <cstring>

#include <boost/endian/conversion.hpp>
#include <boost/nowide/utf/utf.hpp>

namespace headway::http {
namespace {

/// Finds the first quote, backslash, control character or byte beyond ASCII, eight bytes at a time.
/// It may stop short within the last seven.
const char* skip_plain_text(const char* next, const char* end) {
  constexpr std::uint64_t each = 0x0101010101010101;
  for (std::uint64_t word = 0; end - next >= 8; next += 8) {
    std::memcpy(&word, next, 8);
    if constexpr (std::endian::native == std::endian::big) word = boost::endian::endian_reverse(word);
    // A subtraction sets a byte's top bit if it borrows. It can mark later bytes too, never earlier ones.
    const std::uint64_t borrows =
        ((word ^ (each * '"')) - each) | ((word ^ (each * '\\')) - each) | (word - each * 0x20);
    if (const std::uint64_t marks = (borrows | word) & (each * 0x80))
      return next + std::countr_zero(marks) / 8;
  }
  return next;
}

}  // namespace

bool json_scanner::value() {
  switch (next_ == end_ ? '\0' : *next_) {
    case '"':
      return string();
    case '{':
      return container('}');
    case '[':
      return container(']');
    case 't':
      return word("true");
    case 'f':
      return word("false");
    case 'n':
      return word("null");
    default:
      return number();
  }
}

bool json_scanner::string() {
  namespace utf = boost::nowide::utf;
  if (!step_over('"')) return fail("a name in double quotes");
  while ((next_ = skip_plain_text(next_, end_)) != end_) {
    const auto byte = static_cast<unsigned char>(*next_);
    if (byte == '"') return step_over('"');
    if (byte == '\\') {
      if (!escape()) return false;
    } else if (byte < 0x20) {
      return fail("an escape in place of a control character");
    } else {
      const char* after = next_;
      const utf::code_point point = utf::utf_traits<char>::decode(after, end_);
      if (point == utf::illegal || point == utf::incomplete) return fail("UTF-8");
      next_ = after;
    }
  }
  return fail("a closing quote");
}

bool json_scanner::take(char c) {
  skip_space();
  return step_over(c);
}

void json_scanner::skip_space() {
  while (next_ != end_ && (*next_ == ' ' || *next_ == '\n' || *next_ == '\r' || *next_ == '\t')) ++next_;
}

bool json_scanner::container(char closer) {
  if (depth_ == max_depth_) return fail("nesting no deeper than " + std::to_string(max_depth_));
  const char* const start = next_++;
  const bool noted = large_ != nullptr && depth_ < large_depth;
  const std::size_t slot = noted ? large_->size() : 0;
  if (noted) large_->emplace_back();

  ++depth_;
  if (!children(closer)) return false;
  --depth_;

  if (noted) {
    (*large_)[slot] = {start, next_};
    // All that a small container holds is small too, so its slot is the last.
    if (large_->back().size() < large_size) large_->pop_back();
  }
  return true;
}

bool json_scanner::children(char closer) {
  if (take(closer)) return true;
  const bool named = closer == '}';
  do {
    skip_space();
    if (named) {
      if (!string()) return false;
      if (!take(':')) return fail("a colon");
      skip_space();
    }
    if (!value()) return false;
  } while (take(','));
  return step_over(closer) || fail(named ? "a comma or }" : "a comma or ]");
}

bool json_scanner::escape() {
  ++next_;
  if (step_over('u')) {
    for (int count = 0; count < 4; ++count, ++next_)
      if (next_ == end_ || !std::isxdigit(static_cast<unsigned char>(*next_))) return fail("a hex digit");
    return true;
  }
  if (next_ == end_ || !std::string_view{R"("\/bfnrt)"}.contains(*next_)) return fail("an escape");
  ++next_;
  return true;
}

bool json_scanner::number() {
  const bool negative = step_over('-');
  if (!step_over('0') && !digits()) return fail(negative ? "a digit" : "a value");
  if (step_over('.') && !digits()) return fail("a digit");
  if (!step_over('e') && !step_over('E')) return true;
  if (!step_over('+')) step_over('-');
  return digits() || fail("a digit");
}

bool json_scanner::digits() {
  const char* const start = next_;
  while (next_ != end_ && *next_ >= '0' && *next_ <= '9') ++next_;
  return next_ != start;
}

bool json_scanner::word(std::string_view spelling) {
  if (!std::string_view{next_, end_}.starts_with(spelling)) return fail("a value");
  next_ += spelling.size();
  return true;
}

bool json_scanner::step_over(char c) {
  if (next_ == end_ || *next_ != c) return false;
  ++next_;
  return true;
}

bool json_scanner::fail(std::string_view expected) {
  expected_ = expected;
  return false;
}

}  // namespace headway::http
