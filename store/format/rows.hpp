// Which rows stand for a record. Indexes are derived here and nowhere else.
#pragma once

#include <vector>

#include "store/backend/backend.hpp"
#include "store/format/records.hpp"
#include "store/model/change.hpp"

namespace headway::store {

template <class T>
[[nodiscard]] row row_of(table in, std::string key, const T& record) {
  std::string value = encode(key, record);
  return {in, std::move(key), std::move(value)};
}

/// Sorts the rows as a backend wants them, and keeps the last of each key.
void normalise(std::vector<row>& rows);

/// The entries that lead to an item.
[[nodiscard]] std::vector<row> index_rows(const item& of, bool held);

/// The entries that lead to a lineage.
[[nodiscard]] std::vector<row> index_rows(const lane_name& lane, const lineage_key& key,
                                          const lineage_record& of);

/// Appends the rows that carry out a change. Of two with one key, the later counts.
void append_rows(std::vector<row>& out, const lineage_change& change);
void append_rows(std::vector<row>& out, const output_change& change);
void append_rows(std::vector<row>& out, const note_change& change);
void append_rows(std::vector<row>& out, const limit_change& change);
void append_rows(std::vector<row>& out, const import_move& change);
void append_rows(std::vector<row>& out, const alias_addition& change);
void append_rows(std::vector<row>& out, const alias_removal& change);
void append_rows(std::vector<row>& out, const handover& owed);
void append_rows(std::vector<row>& out, const handover_removal& change);
void append_rows(std::vector<row>& out, const repository_name& known);
void append_rows(std::vector<row>& out, const repository_removal& change);
void append_rows(std::vector<row>& out, const chart_hour& hour);
void append_rows(std::vector<row>& out, const ignored_webhook& trace);
void append_rows(std::vector<row>& out, const ignored_removal& change);

}  // namespace headway::store
