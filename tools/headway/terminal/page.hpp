// Text for a terminal. All of it passes through `printable`, so users' text cannot move the cursor.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace headway::terminal {

/// The values are the terminal's own codes.
enum class tone {
  plain = 0,
  bold = 1,
  faint = 2,
  red = 31,
  green = 32,
  yellow = 33,
  blue = 34,
  magenta = 35,
  cyan = 36
};

struct cell {
  cell(std::string text = {}, tone look = tone::plain) : text{std::move(text)}, look{look} {}
  cell(const char* text) : cell{std::string{text}} {}

  std::string text;
  tone look;
};

using row = std::vector<cell>;

/// Whether standard output is a terminal that should get colours. `NO_COLOR` says no.
[[nodiscard]] bool wants_colour();

class page {
public:
  explicit page(bool colour = wants_colour()) : colour_{colour} {}

  void line(const row& parts = {});

  /// Text that has line breaks of its own.
  void block(std::string_view text, std::string_view margin, tone look);

  /// Aligns the rows, which are all as long as the titles. Titles that begin with `>` stand over
  /// numbers, which are aligned to the right. A column with nothing in it is left out.
  void table(const std::vector<std::string>& titles, const std::vector<row>& rows);

  /// Names beside their values; those without a value are left out.
  void facts(const std::vector<std::pair<std::string, cell>>& pairs);

  const std::vector<std::string>& lines() const { return lines_; }
  void print() const;

private:
  bool colour_;
  std::vector<std::string> lines_;
};

}  // namespace headway::terminal
