#include "tools/headway/worker/loop/run_output.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "store/base/text.hpp"

namespace headway::worker {
namespace {

/// Where the last character begins, if more of it is still to come; or else the end.
std::size_t end_of_whole(std::string_view bytes) {
  for (std::size_t back = 1; back <= std::min<std::size_t>(3, bytes.size()); ++back) {
    const int length = std::countl_one(static_cast<unsigned char>(bytes[bytes.size() - back]));
    if (length != 1) return std::cmp_greater(length, back) ? bytes.size() - back : bytes.size();
  }
  return bytes.size();
}

}  // namespace

std::string without_colours(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; (at = text.find("\x1b[")) != std::string_view::npos;) {
    const std::size_t end = text.find_first_not_of("0123456789;", at + 2);
    const bool colours = end != std::string_view::npos && text[end] == 'm';
    plain += text.substr(0, colours ? at : at + 2);
    text.remove_prefix(colours ? end + 1 : at + 2);
  }
  return plain.append(text);
}

void run_output::add(std::string_view bytes) {
  if (keep_ == 0) return;
  raw_ += bytes;
  // Twice as much is held, so that each byte is moved once.
  if (raw_.size() <= 2 * keep_) return;
  skipped_ += raw_.size() - keep_;
  raw_.erase(0, raw_.size() - keep_);
}

progress run_output::unsent(bool last) {
  const std::size_t whole = last ? raw_.size() : end_of_whole(raw_);
  if (skipped_ > 0)
    offset_ += static_cast<std::int64_t>(std::exchange(text_, {}).size() + std::exchange(skipped_, 0));
  text_ += valid_utf8(without_colours(std::string_view{raw_}.substr(0, whole)));
  raw_.erase(0, whole);
  std::size_t cut = text_.size() - std::min(text_.size(), keep_);
  while (cut < text_.size() && std::countl_one(static_cast<unsigned char>(text_[cut])) == 1) ++cut;
  text_.erase(0, cut);
  offset_ += static_cast<std::int64_t>(cut);
  return {text_, std::ssize(text_), offset_};
}

progress run_output::next_piece(bool last) {
  progress piece = unsent(last);
  piece.text.resize(end_of_whole(std::string_view{piece.text}.substr(0, max_piece_)));
  piece.size = std::ssize(piece.text);
  return piece;
}

bool run_output::was_too_large(const progress& piece) {
  constexpr std::size_t least_piece = 256;
  max_piece_ = std::max(piece.text.size() / 2, least_piece);
  return piece.text.size() > least_piece;
}

bool run_output::was_sent(const progress& piece) {
  const auto sent = std::clamp<std::int64_t>(*piece.offset + piece.size - offset_, 0, std::ssize(text_));
  text_.erase(0, static_cast<std::size_t>(sent));
  offset_ += sent;
  return !text_.empty();
}

}  // namespace headway::worker
