// A JSON Lines file, on its way to the import route.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace headway::client {

struct backlog_row {
  std::int64_t line = 0;  ///< In the file, from 1.
  std::string_view text;
};

/// Rows that must travel in one request: all those of a lease, or else a single one.
using row_group = std::vector<backlog_row>;

class backlog {
public:
  static constexpr std::size_t max_size = std::size_t{4} << 30U;
  static constexpr std::size_t chunk_rows = 1000;
  static constexpr std::size_t chunk_bytes = std::size_t{4} << 20U;

  /// Reads and checks every line; `-` is standard input. Throws `cli::failure`, naming the first bad one.
  explicit backlog(const std::string& path);

  const std::string& name() const { return name_; }
  /// Those with a legacy key that no earlier row has. The others are repeats, and are left out.
  std::int64_t rows() const { return rows_; }
  std::int64_t repeats() const { return std::ssize(repeated_lines_); }
  /// Live rows that have no review tuple.
  std::int64_t without_tuple() const { return without_tuple_; }

  /// Goes through the file in order, except that a lease's rows all come where its first one stands.
  /// A chunk passes the limits above only to finish a group.
  void each_chunk(const std::function<void(std::span<const row_group>)>& visit) const;

private:
  void each_row(const std::function<void(const backlog_row&)>& visit) const;

  std::string name_;
  std::string text_;
  std::int64_t rows_ = 0;
  std::int64_t without_tuple_ = 0;
  std::vector<std::int64_t> repeated_lines_;  ///< Ascending.
  std::vector<row_group> leases_;
  std::unordered_map<std::int64_t, std::size_t> lease_of_line_;
};

}  // namespace headway::client
