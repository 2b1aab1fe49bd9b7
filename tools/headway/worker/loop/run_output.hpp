#pragma once

#include <cstdint>
#include <string>

#include "store/model/output.hpp"

namespace headway::worker {

/// What a run has printed, and the server does not have yet. Only the end of that is held, however much
/// comes.
class run_output {
public:
  /// With zero, nothing is.
  explicit run_output(std::size_t keep) : keep_{keep} {}

  void add(std::string_view bytes);

  /// All that is unsent, as UTF-8 without colours. Unless it is the `last`, a character that is not whole
  /// waits.
  [[nodiscard]] progress unsent(bool last);
  /// The start of that, as far as the server takes it in one request.
  [[nodiscard]] progress next_piece(bool last);
  /// True if it was only a part of what was to be sent.
  bool was_sent(const progress& piece);
  /// False if no smaller piece is worth trying.
  bool was_too_large(const progress& piece);

  [[nodiscard]] bool keeps_any() const { return keep_ > 0; }
  [[nodiscard]] bool has_news() const { return !raw_.empty() || !text_.empty(); }
  /// How much of it the server keeps by now.
  [[nodiscard]] std::size_t kept() const { return std::min(keep_, static_cast<std::size_t>(offset_)); }

private:
  std::size_t keep_;
  std::size_t max_piece_ = keep_;
  std::string raw_;          ///< As it came. It follows `text_`, unless `skipped_`.
  std::size_t skipped_ = 0;  ///< Bytes that were dropped before it.
  std::string text_;
  std::int64_t offset_ = 0;  ///< Of `text_`.
};

/// Tools colour their output even into a pipe, and the consoles would spell each escape out.
[[nodiscard]] std::string without_colours(std::string_view text);

}  // namespace headway::worker
