// Each target feeds any bytes to a parser, and aborts if what comes out breaks a promise.
// `run` builds them with libFuzzer, and the ordinary tests replay `seeds/` through them.
#pragma once

#include <string_view>

namespace headway::fuzz {

void address(std::string_view input);
void command(std::string_view input);
void form(std::string_view input);
void legacy_key(std::string_view input);
void marker(std::string_view input);
void payload(std::string_view input);
void records(std::string_view input);
void rules(std::string_view input);
void times(std::string_view input);

}  // namespace headway::fuzz
