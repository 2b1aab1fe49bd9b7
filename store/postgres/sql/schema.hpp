// The schema `headway`: a table `raw_NAME` for each of the store's, the view `items`, and what nodes share.
#pragma once

#include <cstdint>
#include <string>

#include "store/backend/backend.hpp"
#include "store/postgres/sql/connection.hpp"

namespace headway::store::postgres {

/// Rises with any change to the tables. What their bytes mean has a `format_version` of its own.
inline constexpr std::int64_t schema_version = 1;

[[nodiscard]] std::string sql_name(table of);

/// Creates the schema unless it is there. Any number of nodes may do so at once.
void create_schema(connection& session);

/// Throws `failure` unless the schema is there, in the version that this release knows.
void check_schema(connection& session, const database& of);

}  // namespace headway::store::postgres
