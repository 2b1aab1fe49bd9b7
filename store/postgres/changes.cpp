#include "store/postgres/changes.hpp"

#include <fmt/core.h>

#include "store/format/lenient.hpp"
#include "store/postgres/sql/item_columns.hpp"
#include "store/postgres/sql/schema.hpp"

namespace headway::store::postgres {
namespace {

/// A statement takes no further row once it has this much, far below the server's 1 GiB for a value.
constexpr std::int64_t max_statement_bytes = 16 << 20;

std::span<const item_column> columns_beside(table of) {
  return of == table::items ? item_columns() : std::span<const item_column>{};
}

/// Its parameters: the bytes written, the keys erased, the keys written, their values, further columns.
/// All its parts see the table as it was, so the sum is that of what is replaced or erased.
std::string changing_sql(table of) {
  std::string names = "row_key, row_value";
  std::string arrays = "$3::bytea[], $4::bytea[]";
  std::string values = names;
  std::string updates = "row_value = excluded.row_value";
  int parameter = 4;
  for (const auto& [name, type, value] : columns_beside(of)) {
    names += fmt::format(", {}", name);
    arrays += fmt::format(", ${}::text[]", ++parameter);
    values += type == "timestamptz" ? fmt::format(", to_timestamp({}::float8 / 1e6)", name)
                                    : fmt::format(", {}::{}", name, type);
    updates += fmt::format(", {0} = excluded.{0}", name);
  }
  return fmt::format(R"(
with erased as (delete from {0} where row_key = any($2::bytea[])),
  written as (insert into {0} ({1}) select {2} from unnest({3}) as given ({1})
              on conflict (row_key) do update set {4})
update headway.sizes set bytes = bytes + $1::bigint - (
  select coalesce(sum(octet_length(row_key) + octet_length(row_value)), 0) from {0}
  where row_key = any($2::bytea[] || $3::bytea[]))
where name = '{5}' returning bytes)",
                     sql_name(of), names, values, arrays, updates, name_of(of));
}

const std::string& sql_for(table of) {
  static const auto texts = [] {
    per<table, std::string> all;
    for (const auto& [which, name] : enumerators<table>) all[which] = changing_sql(which);
    return all;
  }();
  return texts[of];
}

/// An item that is damaged, or that only a mark still has, gets nulls, and so is not in the view.
void add_item_cells(std::vector<array>& columns, const row& written) {
  const auto record = decode_if_sound<item>(written.key, written.value);
  for (std::size_t n = 0; n < columns.size(); ++n)
    columns[n].add(record && !record->removed ? item_columns()[n].value(*record) : std::nullopt);
}

}  // namespace

statement take_changes(std::span<const row>& rows) {
  const table in = rows.front().in;
  array erased;
  array keys;
  array values;
  std::vector columns(columns_beside(in).size(), array{element::text});
  std::int64_t bytes = 0;
  for (; !rows.empty() && rows.front().in == in && bytes < max_statement_bytes; rows = rows.subspan(1)) {
    const row& next = rows.front();
    (next.value ? keys : erased).add(next.key);
    if (!next.value) continue;
    values.add(*next.value);
    bytes += std::ssize(next.key) + std::ssize(*next.value);
    if (!columns.empty()) add_item_cells(columns, next);
  }

  statement made{sql_for(in), {bigint(bytes)}};
  for (array* each : {&erased, &keys, &values}) made.parameters.push_back(each->take());
  for (array& each : columns) made.parameters.push_back(each.take());
  return made;
}

}  // namespace headway::store::postgres
