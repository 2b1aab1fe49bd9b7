#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include <lmdb.h>

#include "store/backend/backend.hpp"
#include "store/lmdb/guard.hpp"

namespace headway::store {

/// A store of an earlier format that is only read lacks the later ones.
using table_handles = per<table, std::optional<MDB_dbi>>;

inline MDB_val as_value(std::string_view bytes) {
  return {bytes.size(), const_cast<char*>(bytes.data())};
}

inline std::string_view as_bytes(const MDB_val& value) {
  return {static_cast<const char*>(value.mv_data), value.mv_size};
}

/// The arguments must outlive the snapshot.
[[nodiscard]] std::unique_ptr<snapshot> read_lmdb(const file_guard& guarded, MDB_env* env,
                                                  const table_handles& tables);

}  // namespace headway::store
