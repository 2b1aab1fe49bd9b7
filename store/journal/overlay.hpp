#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "store/journal/run.hpp"

namespace headway::store {

/// The rows that the journal has and their tables may not. It is a value whose copies share their
/// runs, so a snapshot keeps one while the writer goes on. Only one thread may add, to any of the copies.
class overlay {
public:
  /// Merges runs of like size, so that there are few to search. A large merge is spread over many calls, so
  /// that it holds up no commit.
  void add(run_ptr newest);

  /// Gives all rows there are. They stay apart from what is added later, until they are dropped.
  [[nodiscard]] merged_rows freeze();
  void drop_frozen();

  [[nodiscard]] std::optional<journal_row> find(std::string_view name) const;

  /// The first `limit` in the range's direction, those that erase included, and then lowest first.
  [[nodiscard]] std::vector<journal_row> within(table in, const key_range& range) const;

private:
  /// Of the runs from `first` up to `last`.
  struct merge {
    std::size_t first = 0;
    std::size_t last = 0;
    std::shared_ptr<run_merge> progress;
  };

  [[nodiscard]] merge like_sized(std::size_t max_pages) const;
  /// Whether it is done, and its result has taken the place of its runs.
  bool advance(const merge& of, std::size_t rows);

  std::vector<run_ptr> runs_;  ///< Oldest first.
  std::size_t frozen_ = 0;     ///< That many of the runs, from the first.
  merge slow_;                 ///< Under way if it has `progress`.
};

}  // namespace headway::store
