#include "tools/headway/cli/program.hpp"

#include <algorithm>
#include <csignal>
#include <ranges>
#include <span>
#include <utility>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/core.h>

#include "store/base/text.hpp"
#include "tools/headway/cli/command.hpp"
#include "tools/headway/cli/help.hpp"
#include "tools/headway/cli/logging.hpp"
#include "tools/headway/cli/outlet.hpp"

namespace headway::commands {
#define HEADWAY_ENTRY(name) cli::command name##_command();
#include "commands.inc"
#undef HEADWAY_ENTRY
}  // namespace headway::commands

namespace headway::cli {
namespace {

constexpr int failure_status = 1;
constexpr int usage_status = 2;

/// Goes before each word that follows `--`. CLI11 would take `-c` for an option and split `[ a,b ]`
/// into a list; behind a byte that no argument can hold, it leaves both alone.
constexpr char verbatim_mark = '\0';

std::vector<command> all_commands() {
  return {
#define HEADWAY_ENTRY(name) commands::name##_command(),
#include "commands.inc"
#undef HEADWAY_ENTRY
  };
}

/// The words in reverse, as CLI11 takes them.
std::vector<std::string> words_to_parse(std::span<char*> arguments) {
  std::vector<std::string> words;
  bool verbatim = false;
  for (const std::string word : arguments) {
    if (!verbatim && word == "--")
      verbatim = true;
    else
      words.push_back(verbatim ? verbatim_mark + word : word);
  }
  std::ranges::reverse(words);
  return words;
}

/// Stores one word where an option says.
struct store_word {
  const option& declared;
  std::string word;

  [[noreturn]] void refuse(std::string_view expected) const {
    throw usage_error{fmt::format("{} takes {}, not \"{}\"", declared.name, expected, word)};
  }

  std::int64_t number() const {
    const auto value = whole_number(word);
    if (!value) refuse("a whole number");
    return *value;
  }

  void operator()(bool* into) const {
    if (word != "true" && word != "false") refuse("no value");
    *into = word == "true";
  }
  void operator()(std::string* into) const { *into = word; }
  void operator()(std::vector<std::string>* into) const { into->push_back(word); }
  void operator()(std::int64_t* into) const { *into = number(); }
  void operator()(std::optional<std::int64_t>* into) const { *into = number(); }
  void operator()(std::optional<duration>* into) const {
    *into = parse_duration(word);
    if (!*into) refuse("a duration, such as 500ms, 1.5s, 10m, 1h30m or 7d");
  }
};

void declare(CLI::App& app, const option& declared) {
  const bool is_switch = std::holds_alternative<bool*>(declared.into);
  const auto store = [&declared](const CLI::results_t& words) {
    for (const std::string& word : words)
      std::visit(store_word{declared, word.substr(word.starts_with(verbatim_mark) ? 1 : 0)}, declared.into);
    return true;
  };
  CLI::Option* const added =
      app.add_option(declared.name, CLI::callback_t{store})->required(declared.required);
  if (is_switch) {
    added->expected(0)->take_last();
  } else if (std::holds_alternative<std::vector<std::string>*>(declared.into)) {
    added->take_all();
    if (added->get_positional()) added->expected(1, -1)->allow_extra_args();
  } else {
    added->take_last();
  }
}

void flush_outlets() {
  constexpr duration patience{500};
  outlet::output().flush(patience);
  outlet::errors().flush(patience);
}

int parse_and_run(const command& chosen, std::span<char*> arguments) {
  CLI::App app;
  app.allow_extras();
  for (const option& each : chosen.options) declare(app, each);
  try {
    app.parse(words_to_parse(arguments));
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", help_for(chosen));
    return 0;
  } catch (const CLI::ParseError& error) {
    // A mistyped option is the likelier cause of whatever else is wrong.
    if (app.remaining().empty()) throw usage_error{error.what()};
  }
  if (const auto extra = app.remaining(); !extra.empty()) {
    std::string word = extra.front();
    std::erase(word, verbatim_mark);
    throw usage_error{fmt::format("\"{}\" is not expected here", word)};
  }
  const int status = chosen.run();
  flush_outlets();
  return status;
}

/// Keeps a message's own line breaks, and spells out every other control character.
void complain(std::string_view message) {
  flush_outlets();
  std::string_view prefix = "headway: ";
  for (const auto line : std::views::split(message, '\n'))
    fmt::print(stderr, "{}{}\n", std::exchange(prefix, ""), printable(std::string_view{line}));
}

}  // namespace

int run(int argc, char** argv) {
  // A peer or a child that goes away is an error of one write, not the end of the program.
  std::signal(SIGPIPE, SIG_IGN);
  // If our parent ignored this, how a child ended could not be known.
  std::signal(SIGCHLD, SIG_DFL);
  start_logging({});

  const std::vector<command> known = all_commands();
  const std::span arguments = std::span{argv, static_cast<std::size_t>(argc)}.subspan(std::min(argc, 1));
  const std::string_view first = arguments.empty() ? "--help" : arguments[0];
  const bool wants_help = first == "help" || first == "--help" || first == "-h";
  const std::string_view name = wants_help && arguments.size() > 1 ? arguments[1] : first;
  const auto chosen = std::ranges::find(known, name, &command::name);
  try {
    if (first == "--version")
      fmt::print("headway {}\n", HEADWAY_VERSION);
    else if (wants_help)
      fmt::print("{}", chosen == known.end() ? help_for(known) : help_for(*chosen));
    else if (chosen == known.end())
      throw usage_error{fmt::format("there is no command \"{}\"", name)};
    else
      return parse_and_run(*chosen, arguments.subspan(1));
    return 0;
  } catch (const usage_error& error) {
    complain(error.what());
    fmt::print(stderr, "Try `headway {}--help`.\n", chosen == known.end() ? "" : chosen->name + " ");
    return usage_status;
  } catch (const std::system_error& error) {
    // Whoever read the output, such as `head`, has seen enough.
    if (error.code() != std::errc::broken_pipe) complain(error.what());
    return failure_status;
  } catch (const std::exception& error) {
    complain(error.what());
    return failure_status;
  }
}

}  // namespace headway::cli
