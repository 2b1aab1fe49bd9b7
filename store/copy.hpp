// Moves a store's rows to another, of any backend, in bounded memory. All of it throws `failure`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "store/backend/backend.hpp"
#include "store/format/keys.hpp"
#include "store/meter.hpp"

namespace headway::store {

struct row_counts {
  per<table, std::int64_t> sound;
  std::int64_t damaged = 0;  ///< Their checksums do not match, or their table has lost them.

  [[nodiscard]] std::int64_t total() const;
};

/// How many rows there are, if the backend knows.
[[nodiscard]] std::optional<std::int64_t> size_of(snapshot& all);

/// Hands on the sound rows, table by table.
row_counts read_rows(snapshot& from, const std::function<void(row)>& take, meter& progress);

[[nodiscard]] bool is_empty(snapshot& store);

/// Writes many rows, in batches. The store has a flag in `meta` until `finish` has returned. With the usual
/// one, no server starts on it.
class loader {
public:
  explicit loader(backend& into, std::string_view flag = unfinished_key);

  /// A row may replace or erase an earlier one.
  void add(row next);
  /// Makes what has been added readable.
  void flush();
  void finish();

private:
  backend& into_;
  std::string flag_;
  std::vector<row> batch_;
  std::size_t batch_bytes_ = 0;
};

/// Copies a whole store, as it is, into one that has no rows. Throws `damaged` if a row is, and then
/// leaves the copy unfinished.
row_counts copy(snapshot& from, backend& to, meter& progress);

/// The first table in which the two differ, if they do.
[[nodiscard]] std::optional<table> first_difference(snapshot& one, snapshot& other, meter& progress);

}  // namespace headway::store
