#pragma once

#include "http/wire/address.hpp"
#include "tools/headway/config/settings.hpp"

namespace headway::server {

/// Says where the server listens, where its secrets are, and what to try next. Only a terminal is
/// shown the token, in the console's link.
void greet(const config::settings& settings, const http::address& hooks, const http::address& api);

}  // namespace headway::server
