#pragma once

#include <vector>

#include "tools/headway/client/blocking.hpp"
#include "tools/headway/terminal/line_editor.hpp"

namespace headway::terminal {

/// What could follow these words: a command, one of its options, or a value. An option's value name
/// says what it takes; lanes, and the keys and ids of the latest items, come from the server if it answers.
[[nodiscard]] word_list complete(const std::vector<cli::command>& commands, client::blocking& api,
                                 const word_list& before);

}  // namespace headway::terminal
