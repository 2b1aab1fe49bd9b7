#pragma once

#include <memory>
#include <vector>

#include <boost/asio/any_io_executor.hpp>

#include "http/engine/outage_board.hpp"
#include "http/forges/source.hpp"
#include "store/model/policy.hpp"
#include "tools/headway/worker/forward/bot_request.hpp"
#include "tools/headway/worker/loop/masking.hpp"
#include "tools/headway/worker/loop/runner.hpp"
#include "tools/headway/worker/settings.hpp"

namespace headway::worker {

/// Posts each item's original bytes and headers to a bot, and keeps the item until the bot is done.
/// The sources supply the headers that are never stored, such as a token or a fresh signature.
/// While the bot cannot be reached, it takes one item at a time, at intervals from the policy's
/// `retry_delay` to its `retry_delay_max`, and releases it. It says so on the board, which must outlive it.
/// Throws `std::invalid_argument`, with a message for the user, on a bad URL or CA file.
[[nodiscard]] std::unique_ptr<runner> make_forwarder(const boost::asio::any_io_executor& executor,
                                                     const lane_policy& policy, forward_settings settings,
                                                     http::handler api, senders sources, secret_mask mask,
                                                     http::outage_board& board);

}  // namespace headway::worker
