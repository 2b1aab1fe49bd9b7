#include "tools/headway/terminal/line_editor.hpp"

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <csignal>
#include <cstdio>
#include <ranges>

#include <fmt/core.h>
#include <histedit.h>
#include <unistd.h>

#include "store/base/text.hpp"

namespace headway::terminal {
namespace {

constexpr int history_lines = 1000;
constexpr std::size_t max_choices_listed = 40;

/// The choices that begin with `typed`, in order. One that would need quoting is no use half typed.
word_list fitting(word_list choices, std::string_view typed) {
  std::erase_if(choices, [&](const std::string& choice) {
    return !choice.starts_with(typed) || choice.find_first_of(" \"'\\") != std::string::npos ||
           printable(choice) != choice;
  });
  std::ranges::sort(choices);
  choices.erase(std::ranges::unique(choices).begin(), choices.end());
  return choices;
}

}  // namespace

std::optional<word_list> split_words(const std::string& line) {
  const std::unique_ptr<Tokenizer, decltype(&tok_end)> tokenizer{tok_init(" \t\r\n"), tok_end};
  int count = 0;
  const char** words = nullptr;
  if (tok_str(tokenizer.get(), line.c_str(), &count, &words) != 0) return std::nullopt;
  return word_list(words, words + count);
}

struct line_editor::state {
  std::string prompt;
  std::filesystem::path history_file;
  completer complete;
  std::unique_ptr<History, decltype(&history_end)> past{history_init(), history_end};
  std::unique_ptr<EditLine, decltype(&el_end)> editor{el_init("headway", stdin, stdout, stderr), el_end};
  HistEvent event{};

  static state& of(EditLine* editor) {
    void* self = nullptr;
    el_get(editor, EL_CLIENTDATA, &self);
    return *static_cast<state*>(self);
  }

  static char* show_prompt(EditLine* editor) { return of(editor).prompt.data(); }

  /// Adds what all the choices agree on, or else lists them.
  static unsigned char on_tab(EditLine* editor, int) {
    const LineInfo* const line = el_line(editor);
    const std::string left{line->buffer, line->cursor};
    const std::string typed = left.substr(left.find_last_of(' ') + 1);
    const auto before = split_words(left.substr(0, left.size() - typed.size()));
    const word_list choices = before ? fitting(of(editor).complete(*before), typed) : word_list{};
    if (choices.empty()) return CC_ERROR;

    std::string common{choices.front().begin(), std::ranges::mismatch(choices.front(), choices.back()).in1};
    if (choices.size() == 1) common += ' ';
    if (common.size() > typed.size() && el_insertstr(editor, &common[typed.size()]) == 0) return CC_REFRESH;
    std::string list;
    for (const std::string& choice : choices | std::views::take(max_choices_listed)) list += choice + "  ";
    std::fputs(('\n' + list + (choices.size() > max_choices_listed ? "...\n" : "\n")).c_str(), stdout);
    return CC_REDISPLAY;
  }
};

line_editor::line_editor(std::string prompt, std::filesystem::path history_file, completer complete) {
  // libedit drops what the locale cannot spell, and keys are UTF-8 whatever the user's locale is.
  std::setlocale(LC_CTYPE, "C.UTF-8");  // NOLINT(concurrency-mt-unsafe): no other thread runs yet.
  state_ = std::make_unique<state>(std::move(prompt), std::move(history_file), std::move(complete));
  history(state_->past.get(), &state_->event, H_SETSIZE, history_lines);
  history(state_->past.get(), &state_->event, H_SETUNIQUE, 1);
  history(state_->past.get(), &state_->event, H_LOAD, state_->history_file.c_str());

  EditLine* const editor = state_->editor.get();
  el_set(editor, EL_CLIENTDATA, state_.get());
  el_set(editor, EL_PROMPT, &state::show_prompt);
  el_set(editor, EL_EDITOR, "emacs");
  el_set(editor, EL_SIGNAL, 1);
  el_set(editor, EL_HIST, history, state_->past.get());
  // The narrow form would leak its copies of the two texts.
  el_wset(editor, EL_ADDFN, L"complete", L"Complete the word", &state::on_tab);
  el_set(editor, EL_BIND, "^I", "complete", nullptr);
  el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
  el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
}

line_editor::~line_editor() = default;

std::optional<std::string> line_editor::read() {
  const bool interactive = isatty(STDIN_FILENO) == 1;
  // libedit passes Ctrl-C on to the handler that it found, which must not end the program.
  const auto before = interactive ? std::signal(SIGINT, [](int) {}) : SIG_ERR;
  int count = 0;
  const char* const line = el_gets(state_->editor.get(), &count);
  const bool abandoned = count < 0 && errno == EINTR;
  if (before != SIG_ERR) std::signal(SIGINT, before);

  if (!line && interactive) fmt::print("\n");
  if (!line) return abandoned ? std::optional<std::string>{""} : std::nullopt;
  std::string text{line};
  text.erase(text.find_last_not_of(" \t\r\n") + 1);
  if (interactive && !text.empty()) {
    history(state_->past.get(), &state_->event, H_ENTER, text.c_str());
    history(state_->past.get(), &state_->event, H_SAVE, state_->history_file.c_str());
  }
  return text;
}

}  // namespace headway::terminal
