#include <memory>

#include "tools/headway/cli/command.hpp"
#include "tools/headway/config/settings.hpp"
#include "tools/headway/server/server.hpp"

namespace headway::commands {

cli::command serve_command() {
  const auto given = std::make_shared<config::flags>();
  return {.name = "serve",
          .group = "Start",
          .summary =
              "Take webhooks and hand out work\n"
              "It needs no configuration. SIGTERM stops it once the requests in flight are answered,\n"
              "and SIGUSR1 has it read the configuration again.",
          .examples =
              "headway serve\n"
              "headway serve --config headway.toml\n"
              "headway serve --forward http://localhost:3000/api/github/webhooks",
          .options = config::server_options(*given),
          .run = [given] { return server::run(*given); }};
}

}  // namespace headway::commands
