// The schema `headway`: a table `raw_NAME` for each of the store's, the view `items`, and what nodes share.
#pragma once

#include <cstdint>
#include <string>

#include "store/backend/backend.hpp"
#include "store/postgres/sql/connection.hpp"

namespace headway::store::postgres {

/// Rises with a change that an earlier release could not live with. It ignores a table that has been added,
/// and what the bytes mean has a `format_version` of its own.
inline constexpr std::int64_t schema_version = 1;

[[nodiscard]] std::string sql_name(table of);

/// Creates the schema unless it is there. Any number of nodes may do so at once.
void create_schema(connection& session);

/// Adds the tables that have come since the schema was made. Only the node that passes the fence may.
void add_missing_tables(connection& session, const statement& fence);

/// Throws `failure` unless the schema is there, in the version that this release knows.
void check_schema(connection& session, const database& of);

}  // namespace headway::store::postgres
