#include "actors/rules/publication/key.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "store/base/text.hpp"

namespace headway::rules {
namespace {

constexpr std::size_t max_repository_size = 512;

}  // namespace

lineage_key publication_key(std::string_view repository, std::int64_t number, std::string_view subject) {
  return {fmt::format("{}#{}{}{}", lower_case(repository), number, subject.empty() ? "" : "/", subject)};
}

bool is_repository(std::string_view text) {
  const auto forbidden = [](unsigned char c) {
    return c <= ' ' || c == 0x7f || c == '#' || c == '@' || c == ':';
  };
  return text.size() <= max_repository_size && text.contains('/') && !text.starts_with('/') &&
         !text.ends_with('/') && std::ranges::none_of(text, forbidden);
}

std::optional<lineage_key> parse_publication_key(std::string_view text) {
  const std::string_view repository = text.substr(0, text.find('#'));
  if (repository == text || !is_repository(repository)) return std::nullopt;
  text.remove_prefix(repository.size() + 1);
  const std::string_view digits = text.substr(0, text.find('/'));
  const auto number = digits.starts_with('-') ? std::nullopt : whole_number(digits);
  if (!number) return std::nullopt;
  return publication_key(repository, *number, text.substr(std::min(text.size(), digits.size() + 1)));
}

}  // namespace headway::rules
