#include "tools/headway/worker/loop/masking.hpp"

#include <algorithm>
#include <ranges>

#include <boost/algorithm/string/trim.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/string_view.hpp>

#include "store/base/text.hpp"

namespace headway::worker {
namespace {

constexpr char escape = '\x1b';
/// The most bytes of colours that are looked past, between two bytes of a secret.
constexpr std::size_t max_colours = 64;

std::size_t pair_of(char first, char second) {
  return std::size_t{static_cast<unsigned char>(first)} << 8U | static_cast<unsigned char>(second);
}

/// `grep --color` puts them inside a word, and the kept output would have the word whole again.
std::size_t past_colours(std::string_view text, std::size_t from) {
  std::size_t at = from;
  while (at < text.size() && text[at] == escape && at - from < max_colours) {
    if (at + 1 < text.size() && text[at + 1] != '[') break;
    const std::string_view rest = text.substr(std::min(at + 2, text.size()), max_colours);
    at += 3 + std::min(rest.size(), rest.find_first_not_of("0123456789;"));
  }
  return std::min(at, text.size());
}

/// Calls `replace` with each string, number and word of valid JSON, and where it begins.
template <class Replace>
std::string with_scalars_replaced(std::string_view json, Replace replace) {
  constexpr std::string_view between = " \t\r\n{}[],:";
  std::string out;
  std::size_t done = 0;
  for (std::size_t at = 0; (at = json.find_first_not_of(between, done)) != std::string_view::npos;) {
    out += json.substr(done, at - done);
    if (json[at] == '"') {
      for (done = at + 1; json[done] != '"';) done += json[done] == '\\' ? 2 : 1;
      ++done;
    } else {
      done = std::min(json.find_first_of(between, at), json.size());
    }
    out += replace(json.substr(at, done - at), at);
  }
  return out.append(json.substr(done));
}

}  // namespace

void secret_mask::add(std::string_view secret) {
  for (const auto each : std::views::split(secret, '\n')) {
    std::string line = boost::trim_copy(std::string{each.begin(), each.end()});
    if (line.size() < least_size) continue;
    starts_.set(pair_of(line[0], line[1])).set(pair_of(line[0], escape));
    const auto place = std::ranges::lower_bound(lines_, line);
    if (place == lines_.end() || *place != line) lines_.insert(place, std::move(line));
  }
}

secret_mask::finding secret_mask::at_start_of(std::string_view text) const {
  finding found;
  if (text.size() > 1 && !starts_[pair_of(text[0], text[1])]) return found;
  const std::string_view start = text.substr(0, text.size() > 1 && text[1] != escape ? 2 : 1);
  for (auto line = std::ranges::lower_bound(lines_, start); line != lines_.end() && line->starts_with(start);
       ++line) {
    std::size_t at = 1;
    std::size_t matched = 1;
    for (; matched < line->size(); ++matched, ++at) {
      if ((*line)[matched] != escape) at = past_colours(text, at);
      if (at == text.size() || text[at] != (*line)[matched]) break;
    }
    if (matched == line->size())
      found.size = std::max(found.size, at);
    else if (at == text.size())
      found.undecided = true;
  }
  return found;
}

std::string secret_mask::text(std::string_view whole) const {
  return masked_stream{*this}.pass(whole, true);
}

std::string secret_mask::json(const http::json_view& document) const {
  const std::string by_content = with_scalars_replaced(document.text(), [&](std::string_view scalar, auto) {
    if (!scalar.starts_with('"') || scalar.size() < least_size) return std::string{scalar};
    const std::string content = http::json_view::parse(scalar)->string().value();
    const std::string masked = text(content);
    return masked == content ? std::string{scalar}
                             : boost::json::serialize(boost::json::string_view{valid_utf8(masked)});
  });
  // A secret may also be a number, or a piece of JSON itself. Every value that it touches goes.
  std::size_t looked = 0;
  std::size_t covered = 0;
  return with_scalars_replaced(by_content, [&](std::string_view scalar, std::size_t at) {
    for (; looked < at + scalar.size(); ++looked)
      if (const std::size_t size = at_start_of(std::string_view{by_content}.substr(looked)).size)
        covered = std::max(covered, looked + size);
    return covered > at ? std::string_view{R"("***")"} : scalar;
  });
}

std::string masked_stream::pass(std::string_view bytes, bool last) {
  held_ += bytes;
  const std::string_view text = held_;
  std::string out;
  std::size_t at = 0;
  for (; at < text.size(); ++at) {
    const secret_mask::finding found = mask_.at_start_of(text.substr(at));
    if (found.undecided && !last) break;
    if (at >= covered_ && found.size > 0) out += "***";
    covered_ = std::max(covered_, at + found.size);
    if (at >= covered_) out += text[at];
  }
  held_.erase(0, at);
  covered_ -= std::min(covered_, at);
  return out;
}

}  // namespace headway::worker
