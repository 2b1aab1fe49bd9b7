#include "tools/headway/config/suggest.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "store/base/text.hpp"

namespace headway::config {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  for (std::size_t i = 0; i < row.size(); ++i) row[i] = i;
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 0; i < b.size(); ++i)
      diagonal = std::exchange(row[i + 1],
                               std::min({row[i] + 1, row[i + 1] + 1, diagonal + (letter == b[i] ? 0 : 1)}));
  }
  return row.back();
}

struct likeness {
  std::string name;
  std::size_t distance = 0;  ///< Letter case does not count.
};

/// Requires that some name is known.
likeness nearest_to(std::string_view written, std::span<const std::string> known) {
  const std::string name = lower_case(written);
  const auto distance = [&name](const std::string& other) { return edit_distance(name, lower_case(other)); };
  const std::string& nearest = *std::ranges::min_element(known, {}, distance);
  return {nearest, distance(nearest)};
}

}  // namespace

std::string suggest(std::string_view written, std::span<const std::string> known) {
  if (known.empty()) return "there is none";
  const likeness nearest = nearest_to(written, known);
  if (nearest.distance <= std::max<std::size_t>(2, nearest.name.size() / 3))
    return fmt::format("did you mean {}?", nearest.name);
  return fmt::format("choose from {}", fmt::join(known, ", "));
}

std::optional<std::string> misspelling_of(std::string_view written, std::span<const std::string> known) {
  if (known.empty()) return std::nullopt;
  likeness nearest = nearest_to(written, known);
  if (nearest.name == written || nearest.distance > 2) return std::nullopt;
  return std::move(nearest.name);
}

}  // namespace headway::config
