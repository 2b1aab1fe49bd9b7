// What a bot is sent.
#pragma once

#include <vector>

#include "http/forges/source.hpp"
#include "http/json/view.hpp"
#include "http/wire/message.hpp"
#include "tools/headway/worker/settings.hpp"

namespace headway::worker {

/// Where the items came from.
struct senders {
  std::vector<http::source> sources;
  bool verified = true;  ///< False on an open server, which vouches for nothing.
};

struct bot_request {
  http::request message;
  bool has_secrets = false;  ///< In its headers. A bot may echo those, so its reply must not be kept.
};

/// The item's original bytes, with the headers that the bot needs to trust them.
[[nodiscard]] bot_request request_for(const http::json_view& item, body stored, const senders& known,
                                      const forward_settings& settings);

}  // namespace headway::worker
