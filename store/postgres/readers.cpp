#include "store/postgres/readers.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include <fmt/core.h>

#include "store/base/log.hpp"
#include "store/postgres/sql/schema.hpp"

namespace headway::store::postgres {
namespace {

constexpr std::size_t max_idle_readers = 8;

}  // namespace

class readers::pooled_snapshot final : public snapshot {
public:
  explicit pooled_snapshot(readers& pool) : pool_{pool} {}
  ~pooled_snapshot() override {
    if (session_) pool_.give_back(std::move(session_));
  }
  pooled_snapshot(const pooled_snapshot&) = delete;
  pooled_snapshot& operator=(const pooled_snapshot&) = delete;

  std::vector<std::optional<std::string>> get(table from, std::span<const std::string> keys) override {
    std::vector<std::optional<std::string>> values(keys.size());
    if (keys.empty()) return values;
    array wanted;
    for (const std::string& key : keys) wanted.add(key);
    const reply found = query(
        {fmt::format("select row_key, row_value from {} where row_key = any($1::bytea[])", sql_name(from)),
         {wanted.take()}});
    std::unordered_map<std::string, int> row_of;
    for (int row = 0; row < found.rows(); ++row) row_of[found.text(row, 0)] = row;
    for (std::size_t n = 0; n < keys.size(); ++n)
      if (const auto row = row_of.find(keys[n]); row != row_of.end()) values[n] = found.text(row->second, 1);
    return values;
  }

  std::vector<entry> scan(table from, const key_range& range) override {
    const auto limit = std::min<std::size_t>(range.limit, std::numeric_limits<std::int64_t>::max());
    const std::string end = range.to.empty() ? std::string(max_key_size + 1, '\xff') : range.to;
    const reply found = query({fmt::format("select row_key, row_value from {} where row_key >= $1 and "
                                           "row_key < $2 order by row_key {} limit $3",
                                           sql_name(from), range.descending ? "desc" : "asc"),
                               {range.from, end, bigint(static_cast<std::int64_t>(limit))}});
    std::vector<entry> entries;
    entries.reserve(found.rows());
    for (int row = 0; row < found.rows(); ++row) entries.push_back({found.text(row, 0), found.text(row, 1)});
    return entries;
  }

private:
  /// The transaction begins in the round trip of its first query. A session that throws is dropped.
  reply query(statement asked) {
    std::vector<statement> batch;
    if (!std::exchange(begun_, true)) {
      session_ = pool_.take();
      batch.push_back({"begin isolation level repeatable read read only"});
    }
    batch.push_back(std::move(asked));
    std::unique_ptr<connection> session = std::move(session_);
    if (!session) throw outage{pool_.database_.name() + ": the snapshot was lost"};
    reply answer = std::move(session->run(batch).back());
    session_ = std::move(session);
    return answer;
  }

  readers& pool_;
  bool begun_ = false;
  std::unique_ptr<connection> session_;
};

std::unique_ptr<snapshot> readers::read() {
  return std::make_unique<pooled_snapshot>(*this);
}

std::unique_ptr<connection> readers::take() {
  for (std::unique_lock lock{mutex_}; !idle_.empty(); lock.lock()) {
    std::unique_ptr<connection> latest = std::move(idle_.back());
    idle_.pop_back();
    lock.unlock();
    if (latest->settle()) return latest;
  }
  return std::make_unique<connection>(database_, options_);
}

void readers::give_back(std::unique_ptr<connection> used) noexcept {
  try {
    used->send(std::array{statement{"rollback"}});
    const std::scoped_lock lock{mutex_};
    if (idle_.size() < max_idle_readers) idle_.push_back(std::move(used));
  } catch (const failure& cause) {
    spdlog::debug("a reading connection is dropped: {}", cause.what());
  }
}

}  // namespace headway::store::postgres
