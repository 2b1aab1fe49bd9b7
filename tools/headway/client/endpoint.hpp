// Which server a client command talks to, and with which token.
#pragma once

#include <string>
#include <vector>

#include "http/wire/address.hpp"
#include "tools/headway/cli/command.hpp"

namespace headway::client {

/// What the command line said. Empty is not given.
struct flags {
  std::string api;
  std::string data;
};

/// A command's own options, followed by `--api` and `--data`.
[[nodiscard]] std::vector<cli::option> with_api_options(flags& into, std::vector<cli::option> own);

/// Where a client on this machine finds a server that may listen on every address.
[[nodiscard]] std::string local_url(http::address bound);

struct endpoint {
  std::string url;           ///< Without a final slash.
  std::string token;         ///< Empty if none was found, which only a server started with `--open` accepts.
  std::string token_advice;  ///< Where the token came from or why there is none, for a 401's message.
};

/// The address is `--api`, `HEADWAY_API` or the default. The token is `HEADWAY_TOKEN` or else, for a
/// loopback address only, `api.token` in `--data`, `HEADWAY_DATA` or `./headway-data`.
/// Throws `cli::failure` if either is unusable.
[[nodiscard]] endpoint find_endpoint(const flags& given);

}  // namespace headway::client
