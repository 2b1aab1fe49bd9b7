#pragma once

#include "http/forges/source.hpp"
#include "http/wire/message.hpp"

namespace headway::terminal {

/// Prints the facts of a webhook, and what each lane would make of it. Throws `cli::failure` if it is
/// refused.
void print_shaping(const http::source& from, const http::request& webhook);

}  // namespace headway::terminal
