#include "store/journal/overlay.hpp"

#include <algorithm>
#include <limits>
#include <ranges>
#include <utility>

#include "store/base/ensure.hpp"

namespace headway::store {
namespace {

constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

/// Merging this many full pages takes about half a millisecond.
constexpr std::size_t max_pages_merged_at_once = 64;

/// A larger merge takes this many rows for each that is added. A row goes through about five such merges, so
/// they keep up.
constexpr std::size_t rows_merged_per_row = 16;

auto first_from(const sorted_run& run, std::string_view name) {
  return std::ranges::lower_bound(run.rows, name, {}, &journal_row::name);
}

}  // namespace

void overlay::add(run_ptr newest) {
  const std::size_t effort = rows_merged_per_row * newest->rows.size();
  runs_.push_back(std::move(newest));
  if (const merge small = like_sized(max_pages_merged_at_once); small.progress) advance(small, unlimited);
  if (!slow_.progress) slow_ = like_sized(unlimited);
  if (slow_.progress && advance(slow_, effort)) slow_ = {};
}

/// The newest runs, back to one that is over twice as large as those after it together. It has no `progress`
/// if that leaves nothing to merge.
overlay::merge overlay::like_sized(std::size_t max_pages) const {
  merge found{.first = runs_.size() - 1, .last = runs_.size()};
  for (std::size_t pages = runs_.back()->pages.size(); found.first > std::max(frozen_, slow_.last);
       --found.first) {
    const std::size_t older = runs_[found.first - 1]->pages.size();
    if (older > 2 * pages || pages + older > max_pages) break;
    pages += older;
  }
  if (found.last - found.first == 1) return {};
  found.progress = std::make_shared<run_merge>(std::span{runs_}.subspan(found.first));
  return found;
}

bool overlay::advance(const merge& of, std::size_t rows) {
  run_ptr merged = of.progress->advance(rows);
  if (!merged) return false;
  runs_[of.first] = std::move(merged);
  runs_.erase(runs_.begin() + static_cast<std::ptrdiff_t>(of.first + 1),
              runs_.begin() + static_cast<std::ptrdiff_t>(of.last));
  return true;
}

merged_rows overlay::freeze() {
  ensure(frozen_ == 0, "the rows that were frozen before have been dropped");
  frozen_ = runs_.size();
  slow_ = {};
  return merged_rows{runs_};
}

void overlay::drop_frozen() {
  runs_.erase(runs_.begin(), runs_.begin() + static_cast<std::ptrdiff_t>(frozen_));
  if (slow_.progress) {
    slow_.first -= frozen_;
    slow_.last -= frozen_;
  }
  frozen_ = 0;
}

std::optional<journal_row> overlay::find(std::string_view name) const {
  const std::uint32_t hash = journal_row::hash_of(name);
  for (const run_ptr& run : std::views::reverse(runs_))
    if (const auto found = run->find(name, hash)) return found;
  return std::nullopt;
}

std::vector<journal_row> overlay::within(table in, const key_range& range) const {
  const std::string from = journal_row::name_for(in, range.from);
  const std::string to = range.to.empty() ? std::string{static_cast<char>(from.front() + 1)}
                                          : journal_row::name_for(in, range.to);
  const auto up_to_limit = [&range](std::span<const journal_row> all) {
    const std::size_t count = std::min(all.size(), range.limit);
    return range.descending ? all.last(count) : all.first(count);
  };
  merged_rows merged;
  for (const run_ptr& run : std::views::reverse(runs_))
    if (const auto first = first_from(*run, from); first != run->rows.end() && first->name() < to)
      merged.add_older(up_to_limit({first, first_from(*run, to)}));
  std::vector<journal_row> rows;
  while (!merged.empty()) rows.push_back(merged.take());
  const std::span<const journal_row> kept = up_to_limit(rows);
  return {kept.begin(), kept.end()};
}

}  // namespace headway::store
