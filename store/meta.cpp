#include "store/meta.hpp"

#include <fmt/core.h>

#include "store/format/lenient.hpp"
#include "store/format/rows.hpp"

namespace headway::store {

row meta_row(std::string_view key, std::int64_t value) {
  return row_of(table::meta, std::string{key}, value);
}

std::optional<std::int64_t> format_of(snapshot& store) {
  const std::string key{format_key};
  return decode_if_sound<std::int64_t>(key, store.get(table::meta, {&key, 1}).front());
}

std::vector<table> tables_in(snapshot& store) {
  const std::int64_t format = format_of(store).value_or(format_version);
  std::vector<table> found;
  for (const auto& [which, name] : enumerators<table>)
    if (first_format_with(which) <= format) found.push_back(which);
  return found;
}

void expect_format(std::int64_t format, std::string_view what) {
  if (!is_known_format(format))
    throw failure{fmt::format(
        "{} has format {}, and this release reads formats up to {}; run the release that wrote it", what,
        format, format_version)};
}

void expect_usable(view& stored) {
  if (const auto format = stored.find_meta(format_key)) expect_format(*format, "the store");
  if (stored.find_meta(unfinished_key))
    throw failure{
        "the store is incomplete: a restore, repair or migration into it did not finish; restore a backup "
        "with --replace"};
}

}  // namespace headway::store
