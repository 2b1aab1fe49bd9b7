// What a job says on a pull request.
#pragma once

#include <string>
#include <string_view>

namespace headway::worker {

/// The start and the end of a text of any length.
class excerpt {
public:
  /// Twice this, and what a comment adds, fits the smallest limit of any forge.
  static constexpr std::size_t half = 28'000;

  void add(std::string_view bytes);

  /// As UTF-8 without colours. It says how much is left out.
  [[nodiscard]] std::string text() const;

private:
  std::string start_;
  std::string end_;
  std::size_t total_ = 0;
};

/// Markdown that shows the text as it is. Empty if it is blank.
[[nodiscard]] std::string as_code_block(std::string text);

}  // namespace headway::worker
