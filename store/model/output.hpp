// What an attempt has printed. It is stored apart from its item, so that a lineage stays small.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "store/model/ids.hpp"

namespace headway {

inline constexpr std::size_t max_kept_outputs = 5;  ///< Of one item.
inline constexpr std::size_t max_url_size = 2048;

/// How an item names the output of one of its attempts.
struct output_ref {
  int attempt = 0;  ///< It goes on counting where a release or an operator's retry starts `attempts` again.
  serial run = 0;

  friend bool operator==(const output_ref&, const output_ref&) = default;
};

struct output {
  std::string tail;      ///< UTF-8.
  std::int64_t end = 0;  ///< How many bytes there have been in all.
};

/// What a heartbeat or a report adds.
struct progress {
  std::string text;       ///< Or just its end, if it is longer than what is kept.
  std::int64_t size = 0;  ///< Of all of it.
  /// How many bytes came before it. A piece that says so can be sent twice, and is added once.
  std::optional<std::int64_t> offset;
  std::string url;

  [[nodiscard]] bool empty() const { return size == 0 && url.empty(); }
};

}  // namespace headway
