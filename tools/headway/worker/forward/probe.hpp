#pragma once

#include <stop_token>
#include <string>

#include "http/base/pause.hpp"
#include "http/wire/client.hpp"
#include "tools/headway/worker/settings.hpp"

namespace headway::worker {

/// What a bot says about itself.
struct bot_status {
  std::string fault;  ///< Why it said nothing that could be read. Then the rest is false.
  bool gone = false;  ///< The fault is that it cannot be reached at all.
  bool busy = false;
  bool closing = false;
};

/// Reads a bot's status page.
class status_probe {
public:
  status_probe(const boost::asio::any_io_executor& executor, const forward_settings& settings);

  const idle_probe& settings() const { return settings_; }

  [[nodiscard]] task<bot_status> ask(std::stop_token abandoned) const;

private:
  bot_status read(const http::response& reply) const;

  idle_probe settings_;
  http::client page_;
};

}  // namespace headway::worker
