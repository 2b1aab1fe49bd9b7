#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "actors/rules/core/commands.hpp"
#include "actors/rules/publication/legacy_key.hpp"
#include "store/model/refusal.hpp"

namespace headway::http {

class fields;

/// Reads one line of an import, which may end in a carriage return and begin with a byte order mark.
/// Nothing for a blank line. A refusal names the line by `number`.
[[nodiscard]] result<std::optional<rules::imported_row>> read_import_line(std::string_view line,
                                                                          std::size_t number);

/// The field `legacy_key`. Throws `refused`.
[[nodiscard]] rules::legacy_key legacy_key_in(const fields& in);

}  // namespace headway::http
