#include "store/journal/snapshot.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "store/format/seal.hpp"

namespace headway::store {
namespace {

/// Merges the overlay's rows into a table's as those pass by, in either direction.
class row_merger {
public:
  row_merger(std::vector<journal_row> recent, bool descending, const row_visitor& visit)
      : recent_{std::move(recent)}, descending_{descending}, visit_{visit} {
    if (!descending) std::ranges::reverse(recent_);
  }

  void pass(std::string_view key, std::string_view value) {
    while (!recent_.empty() && (descending_ ? recent_.back().key() > key : recent_.back().key() < key))
      take();
    if (!recent_.empty() && recent_.back().key() == key)
      take();
    else
      visit_(key, value);
  }

  void finish() {
    while (!recent_.empty()) take();
  }

private:
  void take() {
    if (const auto value = recent_.back().value()) visit_(recent_.back().key(), *value);
    recent_.pop_back();
  }

  std::vector<journal_row> recent_;  ///< The next is last.
  bool descending_;
  const row_visitor& visit_;
};

class overlaid_snapshot final : public snapshot {
public:
  overlaid_snapshot(std::unique_ptr<snapshot> tables, std::shared_ptr<const overlay> recent)
      : tables_{std::move(tables)}, recent_{std::move(recent)} {}

  std::vector<std::optional<std::string>> get(table from, std::span<const std::string> keys) override {
    if (!is_journaled(from)) return tables_->get(from, keys);
    std::vector<std::optional<std::string>> values(keys.size());
    for (std::size_t n = 0; n < keys.size(); ++n)
      if (const auto found = recent_->find(journal_row::name_for(from, keys[n])))
        values[n] = found->value();
      else
        values[n] = std::move(tables_->get(from, keys.subspan(n, 1)).front());
    return values;
  }

  std::vector<entry> scan(table from, const key_range& range) override {
    key_range stored = range;
    if (from == table::meta && (range.to.empty() || range.to > journal_keys)) stored.to = journal_keys;
    std::vector<journal_row> recent =
        is_journaled(from) ? enough_recent(from, range) : std::vector<journal_row>{};
    if (recent.empty()) return tables_->scan(from, stored);

    // With one more for each that may have been erased, the table's rows reach at least as far as the limit.
    const auto erasures = static_cast<std::size_t>(
        std::ranges::count_if(recent, [](const journal_row& x) { return !x.value(); }));
    stored.limit = std::max(range.limit, range.limit + erasures);
    std::vector<entry> entries;
    const row_visitor keep = [&](std::string_view key, std::string_view value) {
      if (entries.size() < range.limit) entries.push_back({std::string{key}, std::string{value}});
    };
    row_merger merge{std::move(recent), range.descending, keep};
    for (const entry& each : tables_->scan(from, stored)) merge.pass(each.key, each.value);
    merge.finish();
    return entries;
  }

  void walk(table from, const row_visitor& visit) override {
    row_merger merge{recent_->within(from, {.limit = std::numeric_limits<std::size_t>::max()}), false, visit};
    tables_->walk(from, [&](std::string_view key, std::string_view value) {
      if (from != table::meta || key < journal_keys || !is_sealed(key, value)) merge.pass(key, value);
    });
    merge.finish();
  }

  std::optional<std::int64_t> size_of(table of) override {
    return of == table::meta || !recent_->within(of, {.limit = 1}).empty() ? std::nullopt
                                                                           : tables_->size_of(of);
  }

private:
  /// As far as the scan can get: to the end of the range, or past `limit` rows that erase nothing.
  std::vector<journal_row> enough_recent(table from, key_range range) const {
    for (const std::size_t wanted = range.limit;; range.limit *= 2) {
      std::vector<journal_row> rows = recent_->within(from, range);
      const auto kept =
          std::ranges::count_if(rows, [](const journal_row& x) { return x.value().has_value(); });
      if (rows.size() < range.limit || std::cmp_greater_equal(kept, wanted)) return rows;
    }
  }

  std::unique_ptr<snapshot> tables_;
  std::shared_ptr<const overlay> recent_;
};

}  // namespace

bool is_journaled(table in) {
  constexpr std::array journaled{table::lineages, table::deliveries, table::imported,
                                 table::ready,    table::by_lineage, table::by_head,
                                 table::by_tuple, table::by_lease,   table::by_result};

  return std::ranges::find(journaled, in) != journaled.end();
}

std::unique_ptr<snapshot> overlaid(std::unique_ptr<snapshot> tables, std::shared_ptr<const overlay> recent) {
  return std::make_unique<overlaid_snapshot>(std::move(tables), std::move(recent));
}

}  // namespace headway::store
