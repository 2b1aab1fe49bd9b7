#include "store/lmdb/backend.hpp"

#include <algorithm>
#include <concepts>

#include <fcntl.h>
#include <fmt/core.h>
#include <lmdb++.h>

#include "store/lmdb/folder.hpp"

namespace headway::store {
namespace {

constexpr std::uint64_t mebibyte = 1 << 20;
constexpr unsigned max_lmdb_readers = 512;

using table_handles = per<table, MDB_dbi>;

MDB_val as_value(std::string_view bytes) {
  return {bytes.size(), const_cast<char*>(bytes.data())};
}

std::string_view as_bytes(const MDB_val& value) {
  return {static_cast<const char*>(value.mv_data), value.mv_size};
}

/// Runs LMDB calls, and turns their errors into failures that name the file.
template <class Calls>
auto guarded(const data_folder& folder, Calls calls) {
  try {
    return calls();
  } catch (const lmdb::error& cause) {
    throw failure{fmt::format("{}: {}", folder.data_file().string(), cause.what())};
  }
}

class lmdb_snapshot final : public snapshot {
public:
  lmdb_snapshot(const data_folder& folder, MDB_env* env, const table_handles& tables)
      : folder_{folder}, tables_{tables}, txn_{lmdb::txn::begin(env, nullptr, MDB_RDONLY)} {}

  std::vector<std::optional<std::string>> get(table from, std::span<const std::string> keys) override {
    return guarded(folder_, [&] {
      std::vector<std::optional<std::string>> values(keys.size());
      for (std::size_t n = 0; n < keys.size(); ++n) {
        const MDB_val key = as_value(keys[n]);
        if (MDB_val value{}; lmdb::dbi_get(txn_, tables_[from], &key, &value)) values[n] = as_bytes(value);
      }
      return values;
    });
  }

  std::vector<entry> scan(table from, const key_range& range) override {
    return guarded(folder_, [&] {
      auto cursor = lmdb::cursor::open(txn_, tables_[from]);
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

private:
  const data_folder& folder_;
  const table_handles& tables_;
  lmdb::txn txn_;
};

class lmdb_backend final : public backend {
public:
  lmdb_backend(const std::filesystem::path& folder, std::uint64_t max_size)
      : folder_{folder}, max_size_{max_size} {
    guarded(folder_, [&] { open(); });
    folder_.mark_as_store();
  }

  std::unique_ptr<snapshot> read() override {
    return guarded(folder_, [&] { return std::make_unique<lmdb_snapshot>(folder_, env_, tables_); });
  }

  usage space() override {
    return guarded(folder_, [&] {
      // Deleting takes free pages too, so the last quarter is kept from new work.
      usage space{.limit = max_size_ - std::min(max_size_ / 4, 4096 * mebibyte)};
      const auto txn = lmdb::txn::begin(env_, nullptr, MDB_RDONLY);
      for (const MDB_dbi handle : tables_.values) {
        MDB_stat pages{};
        lmdb::dbi_stat(txn, handle, &pages);
        space.used +=
            pages.ms_psize * (pages.ms_branch_pages + pages.ms_leaf_pages + pages.ms_overflow_pages);
      }
      return space;
    });
  }

  bool has_room_for(std::size_t bytes) override {
    const usage now = space();
    if (now.used + bytes > now.limit) return false;
    // Disk space is claimed ahead of need, so that claims and reports go on when something else fills it.
    const std::uint64_t spare = std::clamp(now.used / 16, mebibyte, 256 * mebibyte);
    const std::uint64_t wanted = std::min(extent() + bytes + spare, max_size_);
    return wanted <= allocated_ || allocate(std::min(wanted + spare, max_size_)) ||
           now.used + bytes + 2 * spare <= allocated_;
  }

  bool write(std::span<const row> rows) override {
    return guarded(folder_, [&] {
      try {
        transact([&](MDB_txn* txn) {
          for (const row& each : rows) apply(txn, each);
        });
        return true;
      } catch (const lmdb::map_full_error&) {
        return false;
      }
    });
  }

private:
  void open() {
    env_.set_max_dbs(tables_.values.size()).set_max_readers(max_lmdb_readers).set_mapsize(max_size_);
    env_.open(folder_.path().c_str(), MDB_NOTLS | MDB_NORDAHEAD, S_IRUSR | S_IWUSR);
    lmdb::env_get_fd(env_, &file_);
    ::fcntl(file_, F_SETFD, FD_CLOEXEC);

    // LMDB would open a truncated file, and raise SIGBUS on the first read past its end.
    allocated_ = std::filesystem::file_size(folder_.data_file());
    if (allocated_ < extent())
      throw failure{fmt::format("{} is truncated: it has {} bytes of {}; restore a backup",
                                folder_.data_file().string(), allocated_, extent())};

    transact([&](MDB_txn* txn) {
      for (const auto& [which, name] : enumerators<table>)
        lmdb::dbi_open(txn, std::string{name}.c_str(), MDB_CREATE, &tables_[which]);
    });
  }

  /// Does without `lmdb::txn`, which frees a transaction twice when its commit fails.
  void transact(std::invocable<MDB_txn*> auto changes) {
    MDB_txn* begun = nullptr;
    lmdb::txn_begin(env_, nullptr, 0, &begun);
    std::unique_ptr<MDB_txn, decltype(&mdb_txn_abort)> txn{begun, mdb_txn_abort};
    changes(begun);
    lmdb::txn_commit(txn.release());
  }

  void apply(MDB_txn* txn, const row& change) {
    const MDB_val key = as_value(change.key);
    if (change.value) {
      MDB_val value = as_value(*change.value);
      lmdb::dbi_put(txn, tables_[change.in], &key, &value);
    } else {
      lmdb::dbi_del(txn, tables_[change.in], &key, nullptr);
    }
  }

  /// How far into the file pages have ever been used.
  std::uint64_t extent() {
    MDB_envinfo info{};
    MDB_stat pages{};
    lmdb::env_info(env_, &info);
    lmdb::env_stat(env_, &pages);
    return (info.me_last_pgno + 1) * pages.ms_psize;
  }

  bool allocate(std::uint64_t size) {
    if (::posix_fallocate(file_, static_cast<off_t>(allocated_), static_cast<off_t>(size - allocated_)) != 0)
      return false;
    allocated_ = size;
    return true;
  }

  data_folder folder_;
  std::uint64_t max_size_;
  lmdb::env env_ = lmdb::env::create();
  table_handles tables_;
  mdb_filehandle_t file_ = -1;
  std::uint64_t allocated_ = 0;  ///< The file has at least this much of the disk.
};

}  // namespace

std::unique_ptr<backend> open_lmdb(const std::filesystem::path& folder, std::uint64_t max_size) {
  return std::make_unique<lmdb_backend>(folder, max_size);
}

}  // namespace headway::store
