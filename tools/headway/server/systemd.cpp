#include "tools/headway/server/systemd.hpp"

#include <cstdlib>
#include <fstream>
#include <memory>
#include <string>

#include <fmt/format.h>
#include <sys/socket.h>
#include <systemd/sd-daemon.h>

#include "store/base/system.hpp"
#include "tools/headway/cli/command.hpp"

namespace headway::server {

inherited_sockets take_sockets() {
  char** listed = nullptr;
  const int count = sd_listen_fds_with_names(1, &listed);
  const std::unique_ptr<char*, void (*)(void*)> names{listed, std::free};
  inherited_sockets taken;
  for (int n = 0; n < count; ++n) {
    const std::string name = std::unique_ptr<char, void (*)(void*)>{names.get()[n], std::free}.get();
    const int socket = SD_LISTEN_FDS_START + n;
    std::optional<int>& port = name == "api" ? taken.api : taken.hooks;
    if ((name != "hooks" && name != "api") || port)
      throw cli::failure{fmt::format(
          "cannot use a socket named {}; pass at most one with FileDescriptorName=hooks, and one with api",
          name)};
    if (sd_is_socket_inet(socket, AF_UNSPEC, SOCK_STREAM, 1, 0) <= 0)
      throw cli::failure{fmt::format(
          "the socket {} does not listen on TCP; use ListenStream with a port, and Accept=no", name)};
    port = socket;
  }
  return taken;
}

void notify(const char* state) {
  sd_notify(0, state);
}

void answer_reload(bool taken) {
  if (const auto folder = environment_variable("RUNTIME_DIRECTORY"))
    std::ofstream{*folder + "/reload"} << (taken ? "taken\n" : "refused\n");
}

}  // namespace headway::server
