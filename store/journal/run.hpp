// The journal's rows, as they lie in its pages and in memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "store/backend/backend.hpp"

namespace headway::store {

/// A row in a page of the journal: its table's number and its key, and then its value.
class journal_row {
public:
  /// In place of the size of the value.
  static constexpr std::uint16_t erased = 0xffff;

  journal_row(const char* bytes, std::uint16_t name_size, std::uint16_t value_size)
      : bytes_{bytes}, name_size_{name_size}, value_size_{value_size}, hash_{hash_of(name())} {}

  /// Names sort as a backend wants its rows.
  [[nodiscard]] static std::string name_for(table in, std::string_view key);

  static std::uint32_t hash_of(std::string_view name) {
    return static_cast<std::uint32_t>(std::hash<std::string_view>{}(name));
  }

  std::uint32_t hash() const { return hash_; }
  std::string_view name() const { return {bytes_, name_size_}; }
  table in() const { return static_cast<table>(*bytes_); }
  std::string_view key() const { return name().substr(1); }

  /// Nothing if the row erases.
  std::optional<std::string_view> value() const {
    if (value_size_ == erased) return std::nullopt;
    return std::string_view{bytes_ + name_size_, value_size_};
  }

private:
  const char* bytes_;
  std::uint16_t name_size_;
  std::uint16_t value_size_;
  std::uint32_t hash_;
};

/// Rows in order, each name once, and the pages that they lie in.
struct sorted_run {
  std::vector<std::shared_ptr<const std::string>> pages;
  std::vector<journal_row> rows;
  /// A hash table of the rows' positions, counted from 1. Each arrival looks for its delivery id and its
  /// lineage in every run, and a binary search would miss the processor's cache at each step.
  std::vector<std::uint32_t> slots;

  [[nodiscard]] std::optional<journal_row> find(std::string_view name, std::uint32_t hash) const;
};

using run_ptr = std::shared_ptr<const sorted_run>;

/// Encodes sorted rows as pages that each fit one of LMDB's, seal and all.
[[nodiscard]] std::vector<std::string> to_pages(std::span<const row* const> rows);

/// Throws `damaged`.
[[nodiscard]] run_ptr from_pages(std::vector<std::string> pages);

/// Reads several runs as one, in order. Of the rows with one name, it gives only the newest.
class merged_rows {
public:
  merged_rows() = default;
  /// The runs are oldest first, and must outlive this.
  explicit merged_rows(std::span<const run_ptr> runs);

  /// The rows are in order, and must outlive this.
  void add_older(std::span<const journal_row> rows);

  [[nodiscard]] bool empty() const { return rests_.empty(); }
  journal_row take();

private:
  std::vector<std::span<const journal_row>> rests_;  ///< Newest first, and none is empty.
};

/// Makes one run of several, as many rows at a time as it is asked to.
class run_merge {
public:
  /// The runs are oldest first, and must outlive this.
  explicit run_merge(std::span<const run_ptr> runs);

  /// The merged run, or null if it needs more rows yet.
  [[nodiscard]] run_ptr advance(std::size_t rows);

private:
  merged_rows rest_;
  std::shared_ptr<sorted_run> merged_ = std::make_shared<sorted_run>();
};

}  // namespace headway::store
