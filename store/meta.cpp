#include "store/meta.hpp"

#include <fmt/core.h>

#include "store/format/rows.hpp"

namespace headway::store {

row meta_row(std::string_view key, std::int64_t value) {
  return row_of(table::meta, std::string{key}, value);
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
