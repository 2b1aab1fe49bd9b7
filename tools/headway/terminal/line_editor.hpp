// libedit: editing, history and completion.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace headway::terminal {

using word_list = std::vector<std::string>;

/// Splits at white space, with a shell's quotes and backslashes. Nothing if a quote is left open.
[[nodiscard]] std::optional<word_list> split_words(const std::string& line);

/// Reads standard input. It shows its prompt only on a terminal.
class line_editor {
public:
  /// What could come after these words. The editor picks those that fit what has been typed.
  using completer = std::function<word_list(const word_list& before)>;

  /// The history is kept in the file, if one is given and it can be written.
  line_editor(std::string prompt, std::filesystem::path history_file, completer complete);
  ~line_editor();
  line_editor(const line_editor&) = delete;
  line_editor& operator=(const line_editor&) = delete;

  /// The next line, which is empty if Ctrl-C abandoned it, or nothing at the end of the input.
  [[nodiscard]] std::optional<std::string> read();

private:
  struct state;
  std::unique_ptr<state> state_;
};

}  // namespace headway::terminal
