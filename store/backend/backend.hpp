// The store interface: ordered tables of bytes, read from snapshots and written in atomic batches.
// Records, indexes and preconditions are built above it, once for every backend.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "store/base/enums.hpp"

namespace headway::store {

/// Backups and the journal store these by number, so a new table goes last.
BOOST_DEFINE_ENUM_CLASS(table, meta, lanes, lineages, items, bodies, deliveries, aliases, imported, notes,
                        ready, dormant, by_state, by_lineage, by_head, by_tuple, by_lease, by_end, outputs,
                        handovers, limits, repositories, charts, by_result, ignored)

/// The first store format that has a table. Opening an earlier store for writing adds it, empty.
[[nodiscard]] constexpr std::int64_t first_format_with(table which) {
  return which <= table::by_end ? 1 : 3;
}

/// The store cannot be opened or reached. The message names it and the cause.
struct failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A record does not read back as it was written. The rest of the store is unaffected.
struct damaged : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Keys are 1 to this many bytes, and sort bytewise.
inline constexpr std::size_t max_key_size = 511;

struct entry {
  std::string key;
  std::string value;
};

struct key_range {
  std::string from;  ///< Included.
  std::string to;    ///< Left out; empty for no end.
  std::size_t limit = 0;
  bool descending = false;
};

/// The key and the value last only for the call.
using row_visitor = std::function<void(std::string_view key, std::string_view value)>;

/// The store as it was at one moment, every write that had returned included. One thread at a time
/// may use it, and briefly: it keeps old data from being freed. Throws `failure`.
class snapshot {
public:
  virtual ~snapshot() = default;

  /// A value or nothing for each key, in their order.
  virtual std::vector<std::optional<std::string>> get(table from, std::span<const std::string> keys) = 0;
  virtual std::vector<entry> scan(table from, const key_range& range) = 0;

  /// Visits every row of a table in order, in bounded memory. The visitor may use the snapshot.
  /// A backend that damage can put out of order overrides this, since a scan would miss rows there.
  virtual void walk(table from, const row_visitor& visit);

  /// How many rows a table has, if that is known without counting.
  virtual std::optional<std::int64_t> size_of(table) { return std::nullopt; }
};

struct row {
  table in;
  std::string key;
  std::optional<std::string> value;  ///< Nothing erases the row, if there is one.
};

struct usage {
  std::uint64_t used = 0;
  std::uint64_t limit = 0;  ///< Of `used`, beyond which new work is refused.
};

enum class open_mode {
  write,    ///< For this process alone. Creates the store if there is none.
  read,     ///< Beside a running server or without one. There must be a store.
  replace,  ///< As `write`, but empty, whatever was there and however damaged that is.
};

/// Any thread may call `read` and `space`; one at a time the rest. They block, and throw `failure`.
class backend {
public:
  virtual ~backend() = default;

  [[nodiscard]] virtual std::unique_ptr<snapshot> read() = 0;
  [[nodiscard]] virtual usage space() = 0;

  /// Whether that much new work would still leave room for claims, reports and clean-up, of which
  /// `promised` bytes are known to be needed.
  [[nodiscard]] virtual bool has_room_for(std::size_t bytes, std::size_t promised) = 0;

  /// Applies all the rows, which are sorted by table and key and differ in those, and syncs them.
  /// False if there is no room, and nothing was written. After a `failure` that is not known.
  [[nodiscard]] virtual bool write(std::span<const row> rows) = 0;
};

}  // namespace headway::store
