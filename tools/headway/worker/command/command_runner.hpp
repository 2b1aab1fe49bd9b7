#pragma once

#include <memory>

#include <boost/asio/io_context.hpp>

#include "tools/headway/worker/loop/runner.hpp"
#include "tools/headway/worker/settings.hpp"

namespace headway::worker {

/// What a command's runner needs from the program around it.
struct command_host {
  http::handler api;  ///< Takes the command's publications.
  own_secrets secrets;
  bool log_errors = false;  ///< The command's standard error goes into the log instead of beside it.
};

/// Runs a command for each item or batch. Exit status 0 is `completed`, 65 is `failed`, and any other or
/// a timeout is `retry`. Throws `std::runtime_error`, with a message for the user, if there is no such
/// program.
[[nodiscard]] std::unique_ptr<runner> make_command_runner(boost::asio::io_context& context,
                                                          command_settings settings, command_host host);

}  // namespace headway::worker
