// Keeps secrets out of the text that leaves a worker.
#pragma once

#include <bitset>
#include <string>
#include <string_view>
#include <vector>

#include "http/json/view.hpp"

namespace headway::worker {

/// Replaces secrets with `***`, also where they overlap, or have a terminal's colours inside them.
class secret_mask {
public:
  /// A shorter line would be found in too much that is no secret.
  static constexpr std::size_t least_size = 8;

  /// Each line counts on its own, without the white space around it.
  void add(std::string_view secret);

  [[nodiscard]] std::string text(std::string_view whole) const;
  /// It stays valid JSON, and a value that has no secret keeps its bytes.
  [[nodiscard]] std::string json(const http::json_view& document) const;

private:
  friend class masked_stream;

  struct finding {
    std::size_t size = 0;    ///< Of the longest secret that the text begins with.
    bool undecided = false;  ///< It ends in the middle of what may be one.
  };
  finding at_start_of(std::string_view text) const;

  std::vector<std::string> lines_;  ///< Sorted.
  std::bitset<65536> starts_;       ///< Their first two bytes.
};

/// Masks a text that comes in pieces. The mask must outlive it.
class masked_stream {
public:
  explicit masked_stream(const secret_mask& mask) : mask_{mask} {}

  /// Unless they are the `last`, bytes that may begin a secret are held back.
  [[nodiscard]] std::string pass(std::string_view bytes, bool last);

private:
  const secret_mask& mask_;
  std::string held_;
  std::size_t covered_ = 0;  ///< So many bytes of `held_` belong to a `***` that has been passed.
};

}  // namespace headway::worker
