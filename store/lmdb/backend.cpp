#include "store/lmdb/backend.hpp"

#include <algorithm>
#include <concepts>

#include <fcntl.h>
#include <fmt/core.h>
#include <lmdb++.h>

#include "store/format/keys.hpp"
#include "store/format/lenient.hpp"
#include "store/lmdb/folder.hpp"
#include "store/lmdb/snapshot.hpp"

namespace headway::store {
namespace {

constexpr std::uint64_t mebibyte = 1 << 20;
constexpr unsigned max_lmdb_readers = 512;

/// Deleting takes free pages too, so the last quarter is kept from new work.
std::uint64_t kept_back(std::uint64_t size) {
  return std::min(size / 4, 4096 * mebibyte);
}

/// Results and notices are taken past `max_store`. Their room costs only addresses until it is used.
std::uint64_t with_overflow(std::uint64_t size) {
  return size + std::clamp(3 * size, 1024 * mebibyte, mebibyte * mebibyte);
}

std::uint64_t spare_for(std::uint64_t used) {
  return std::clamp(used / 16, mebibyte, 256 * mebibyte);
}

class lmdb_backend final : public backend {
public:
  lmdb_backend(const std::filesystem::path& folder, std::uint64_t max_size, open_mode mode)
      : folder_{folder, mode}, guarded_{folder_.data_file()}, max_size_{max_size} {
    const bool writes = mode != open_mode::read;
    guarded_([&] {
      open_file(writes);
      open_tables(writes);
    });
    if (writes) folder_.mark_as_store();
  }

  std::unique_ptr<snapshot> read() override { return read_lmdb(guarded_, env_, tables_); }

  usage space() override {
    return guarded_([&] {
      usage space{.limit = max_size_ - kept_back(max_size_)};
      const auto txn = lmdb::txn::begin(env_, nullptr, MDB_RDONLY);
      for (const std::optional<MDB_dbi> handle : tables_.values) {
        MDB_stat pages{};
        if (handle) lmdb::dbi_stat(txn, *handle, &pages);
        space.used +=
            pages.ms_psize * (pages.ms_branch_pages + pages.ms_leaf_pages + pages.ms_overflow_pages);
      }
      return space;
    });
  }

  bool has_room_for(std::size_t bytes, std::size_t promised) override {
    // Disk space is claimed ahead of need, so that claims and reports go on when something else fills it.
    const auto with_reserve = [&](std::uint64_t size) {
      return size + bytes + std::max<std::uint64_t>(spare_for(size), promised);
    };
    // The file's extent bounds what is used, and is far cheaper to learn.
    const std::uint64_t reach = extent();
    if (reach + bytes + promised <= max_size_ - kept_back(max_size_) && with_reserve(reach) <= allocated_)
      return true;

    const usage now = space();
    if (now.used + bytes + promised > now.limit) return false;
    const std::uint64_t step = spare_for(now.used);
    const std::uint64_t wanted = std::min(with_reserve(now.used) + (reach - now.used), max_size_);
    return wanted <= allocated_ || allocate(std::min(wanted + step, max_size_)) == 0 ||
           with_reserve(now.used) + step <= allocated_;
  }

  bool write(std::span<const row> rows) override {
    return guarded_([&] {
      // A backup that was killed would otherwise keep old pages from ever being reused.
      mdb_reader_check(env_, nullptr);
      try {
        transact(0, [&](MDB_txn* txn) {
          for (std::span rest = rows; !rest.empty();) apply_table(txn, rest);
        });
      } catch (const lmdb::error& cause) {
        if (!lacked_room(cause.code())) throw;
        return false;
      }
      // LMDB does not write a last page that it has freed again, which would look like truncation.
      if (extent() > allocated_) allocate(extent());
      return true;
    });
  }

private:
  void open_file(bool writes) {
    env_.set_max_dbs(tables_.values.size()).set_max_readers(max_lmdb_readers);
    if (writes) env_.set_mapsize(with_overflow(max_size_));
    env_.open(folder_.path().c_str(), MDB_NOTLS | (writes ? MDB_NORDAHEAD : MDB_RDONLY), S_IRUSR | S_IWUSR);
    lmdb::env_get_fd(env_, &file_);
    ::fcntl(file_, F_SETFD, FD_CLOEXEC);

    // LMDB would open a truncated file. The extent comes first, since a server may be adding to both.
    const std::uint64_t needed = extent();
    allocated_ = std::filesystem::file_size(folder_.data_file());
    if (allocated_ < needed)
      throw failure{fmt::format("{} is truncated: it has {} bytes of {}; restore a backup",
                                folder_.data_file().string(), allocated_, needed)};
    // It may have overflowed, or `max_store` has been lowered, and it needs room in which to shrink.
    if (writes && needed > max_size_) env_.set_mapsize(with_overflow(needed));
  }

  /// A table whose name is damaged must not be made again, empty. So only those are made that the store's
  /// format does not have yet.
  void open_tables(bool writes) {
    transact(writes ? 0 : MDB_RDONLY, [&](MDB_txn* txn) {
      const bool is_new = writes && folder_.is_new();
      open_table(txn, table::meta, is_new);
      const std::int64_t format = is_new ? 0 : format_in(txn);
      for (const auto& [which, name] : enumerators<table>)
        if (const bool later = first_format_with(which) > format; writes || !later || has_table(txn, which))
          open_table(txn, which, later && writes);
    });
  }

  /// The earliest, if that row is damaged.
  std::int64_t format_in(MDB_txn* txn) const {
    const MDB_val key = as_value(format_key);
    MDB_val value{};
    if (!lmdb::dbi_get(txn, *tables_[table::meta], &key, &value)) return 1;
    return decode_if_sound<std::int64_t>(format_key, std::string{as_bytes(value)}).value_or(1);
  }

  static bool has_table(MDB_txn* txn, table which) {
    MDB_dbi handle = 0;
    return mdb_dbi_open(txn, std::string{name_of(which)}.c_str(), 0, &handle) != MDB_NOTFOUND;
  }

  void open_table(MDB_txn* txn, table which, bool create) {
    if (!create && !has_table(txn, which))
      throw failure{fmt::format("{} has no table {}: it is damaged, or another release wrote it",
                                folder_.data_file().string(), name_of(which))};
    lmdb::dbi_open(txn, std::string{name_of(which)}.c_str(), create ? MDB_CREATE : 0,
                   &tables_[which].emplace());
  }

  /// Whether a commit failed for lack of space, and has certainly not happened.
  bool lacked_room(int code) {
    if (code == MDB_MAP_FULL) return true;
    // LMDB reports a write that the end of the disk cut short as EIO.
    const bool full =
        code == ENOSPC || code == EDQUOT ||
        (code == EIO && allocate(std::filesystem::file_size(folder_.data_file()) + mebibyte) == ENOSPC);
    // Only the meta page makes a commit count. After failing to write that, LMDB begins no other.
    MDB_txn* probe = nullptr;
    if (!full || mdb_txn_begin(env_, nullptr, 0, &probe) != MDB_SUCCESS) return false;
    mdb_txn_abort(probe);
    return true;
  }

  /// Does without `lmdb::txn`, which frees a transaction twice when its commit fails.
  void transact(unsigned flags, std::invocable<MDB_txn*> auto changes) {
    MDB_txn* begun = nullptr;
    lmdb::txn_begin(env_, nullptr, flags, &begun);
    std::unique_ptr<MDB_txn, decltype(&mdb_txn_abort)> txn{begun, mdb_txn_abort};
    changes(begun);
    lmdb::txn_commit(txn.release());
  }

  /// Applies the rows of the first table, and takes them off the front. Those that go at its end fill their
  /// pages, instead of splitting them in half.
  void apply_table(MDB_txn* txn, std::span<const row>& rows) {
    const table in = rows.front().in;
    MDB_val key{};
    MDB_val value{};
    const bool any = lmdb::cursor_get(lmdb::cursor::open(txn, *tables_[in]), &key, &value, MDB_LAST);
    const std::string last{any ? as_bytes(key) : ""};
    for (; !rows.empty() && rows.front().in == in; rows = rows.subspan(1)) {
      const row& next = rows.front();
      key = as_value(next.key);
      if (!next.value) {
        lmdb::dbi_del(txn, *tables_[in], &key, nullptr);
        continue;
      }
      // The last key may be damaged, and a row that is appended although it is there would not be found.
      const bool appends = next.key > last && !lmdb::dbi_get(txn, *tables_[in], &key, &value);
      value = as_value(*next.value);
      lmdb::dbi_put(txn, *tables_[in], &key, &value, appends ? MDB_APPEND : 0);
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

  /// Zero, or the error.
  int allocate(std::uint64_t size) {
    const int error =
        ::posix_fallocate(file_, static_cast<off_t>(allocated_), static_cast<off_t>(size - allocated_));
    if (error == 0) allocated_ = size;
    return error;
  }

  data_folder folder_;
  file_guard guarded_;
  std::uint64_t max_size_;
  lmdb::env env_ = lmdb::env::create();
  table_handles tables_;
  mdb_filehandle_t file_ = -1;
  std::uint64_t allocated_ = 0;  ///< The file has at least this much of the disk.
};

}  // namespace

std::unique_ptr<backend> open_lmdb(const std::filesystem::path& folder, std::uint64_t max_size,
                                   open_mode mode) {
  return std::make_unique<lmdb_backend>(folder, max_size, mode);
}

}  // namespace headway::store
