#include "store/postgres/backend.hpp"

#include <atomic>
#include <numeric>

#include "store/postgres/changes.hpp"
#include "store/postgres/readers.hpp"
#include "store/postgres/sql/schema.hpp"

namespace headway::store::postgres {
namespace {

constexpr std::string_view disk_full = "53100";

class postgres_backend final : public backend {
public:
  postgres_backend(const database& at, const session_options& options, std::optional<statement> fence,
                   std::uint64_t max_size)
      : readers_{at, options},
        writer_{std::make_unique<connection>(at, options)},
        fence_{std::move(fence)},
        max_size_{max_size} {
    check_schema(*writer_, at);
    const reply stored = writer_->run({"select name, bytes from headway.sizes"});
    for (int row = 0; row < stored.rows(); ++row)
      if (const auto which = enum_named<table>(stored.text(row, 0))) sizes_[*which] = stored.number(row, 1);
    if (!fence_) writer_.reset();
  }

  std::unique_ptr<snapshot> read() override { return readers_.read(); }

  usage space() override {
    return {std::accumulate(sizes_.values.begin(), sizes_.values.end(), std::uint64_t{0}), max_size_};
  }

  bool has_room_for(std::size_t bytes, std::size_t promised) override {
    return space().used + bytes + promised <= max_size_;
  }

  bool write(std::span<const row> rows) override {
    if (!writer_) throw failure{"the store is not open for writing"};
    std::vector<statement> batch{*fence_};
    std::vector<table> changed;
    while (!rows.empty()) {
      changed.push_back(rows.front().in);
      batch.push_back(take_changes(rows));
    }

    // There is no second try on a new connection: a database that failed over may have gone back.
    std::unique_ptr<connection> session = std::move(writer_);
    bool written = true;
    try {
      const std::vector<reply> replies = session->run(batch);
      for (std::size_t n = 0; n < changed.size(); ++n) sizes_[changed[n]] = replies.at(n + 1).number(0, 0);
    } catch (const outage& cause) {
      if (cause.sqlstate != disk_full) throw;
      written = false;
    }
    writer_ = std::move(session);
    return written;
  }

private:
  readers readers_;
  std::unique_ptr<connection> writer_;  ///< Null once a write has failed, or if none may be made.
  std::optional<statement> fence_;
  std::uint64_t max_size_;
  per<table, std::atomic<std::uint64_t>> sizes_;
};

}  // namespace

std::unique_ptr<backend> open(const database& at, const leadership& held, std::uint64_t max_size,
                              open_mode mode) {
  const session_options options{.name = epoch_session_prefix + std::to_string(held.epoch()),
                                .cut = held.ended()};
  const statement fence{"select headway.fence($1, $2)", {bigint(held.epoch()), held.holder()}};
  connection session{at, options};
  add_missing_tables(session, fence);
  if (mode == open_mode::replace) {
    std::vector<statement> emptying{fence, {"update headway.sizes set bytes = 0"}};
    for (const auto& [which, name] : enumerators<table>) emptying.push_back({"truncate " + sql_name(which)});
    session.run(emptying);
  }
  return std::make_unique<postgres_backend>(at, options, fence, max_size);
}

std::unique_ptr<backend> open_to_read(const database& at, std::uint64_t max_size) {
  return std::make_unique<postgres_backend>(at, session_options{}, std::nullopt, max_size);
}

}  // namespace headway::store::postgres
