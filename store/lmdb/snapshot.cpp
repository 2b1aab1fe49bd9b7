#include "store/lmdb/snapshot.hpp"

#include <fmt/core.h>

namespace headway::store {
namespace {

class lmdb_snapshot final : public snapshot {
public:
  lmdb_snapshot(const file_guard& guarded, MDB_env* env, const table_handles& tables)
      : guarded_{guarded}, tables_{tables}, txn_{lmdb::txn::begin(env, nullptr, MDB_RDONLY)} {}

  std::vector<std::optional<std::string>> get(table from, std::span<const std::string> keys) override {
    return guarded_([&] {
      std::vector<std::optional<std::string>> values(keys.size());
      for (std::size_t n = 0; n < keys.size(); ++n) {
        const MDB_val key = as_value(keys[n]);
        if (MDB_val value{}; lmdb::dbi_get(txn_, handle_of(from), &key, &value)) values[n] = as_bytes(value);
      }
      return values;
    });
  }

  std::vector<entry> scan(table from, const key_range& range) override {
    return guarded_([&] {
      auto cursor = lmdb::cursor::open(txn_, handle_of(from));
      const std::string& start = range.descending ? range.to : range.from;
      MDB_val key = as_value(start);
      MDB_val value{};
      const auto move = [&](MDB_cursor_op op) { return lmdb::cursor_get(cursor, &key, &value, op); };
      const auto inside = [&] {
        return as_bytes(key) >= range.from && (range.to.empty() || as_bytes(key) < range.to);
      };

      bool found = !start.empty() && move(MDB_SET_RANGE);
      if (range.descending)
        found = move(found ? MDB_PREV : MDB_LAST);
      else if (start.empty())
        found = move(MDB_FIRST);

      std::vector<entry> entries;
      for (; found && entries.size() < range.limit && inside();
           found = move(range.descending ? MDB_PREV : MDB_NEXT))
        entries.push_back({std::string{as_bytes(key)}, std::string{as_bytes(value)}});
      return entries;
    });
  }

  void walk(table from, const row_visitor& visit) override {
    auto cursor = guarded_([&] { return lmdb::cursor::open(txn_, handle_of(from)); });
    entry copy;
    const auto next = [&] {
      MDB_val key{};
      MDB_val value{};
      if (!lmdb::cursor_get(cursor, &key, &value, MDB_NEXT)) return false;
      copy.key = as_bytes(key);
      copy.value = as_bytes(value);
      return true;
    };
    while (guarded_(next)) visit(copy.key, copy.value);
  }

  std::optional<std::int64_t> size_of(table of) override {
    MDB_stat counts{};
    guarded_([&] { lmdb::dbi_stat(txn_, handle_of(of), &counts); });
    return counts.ms_entries;
  }

private:
  MDB_dbi handle_of(table which) const {
    if (!tables_[which])
      throw failure{fmt::format("the store had no table {} when it was opened", name_of(which))};
    return *tables_[which];
  }

  const file_guard& guarded_;
  const table_handles& tables_;
  lmdb::txn txn_;
};

}  // namespace

std::unique_ptr<snapshot> read_lmdb(const file_guard& guarded, MDB_env* env, const table_handles& tables) {
  return guarded([&] { return std::make_unique<lmdb_snapshot>(guarded, env, tables); });
}

}  // namespace headway::store
