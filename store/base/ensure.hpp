#pragma once

#include <source_location>
#include <string_view>

namespace headway {

[[noreturn]] void abort_on_bug(std::string_view invariant, std::source_location where);

/// Aborts on a broken invariant, in release builds too. No outside input may reach one.
inline void ensure(bool holds, std::string_view invariant,
                   std::source_location where = std::source_location::current()) {
  if (!holds) [[unlikely]]
    abort_on_bug(invariant, where);
}

}  // namespace headway
