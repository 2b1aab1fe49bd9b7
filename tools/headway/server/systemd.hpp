// What systemd gives a service, and is told by it. Without systemd, none of this does anything.
#pragma once

#include <optional>

namespace headway::server {

/// Sockets that listen already, and go on doing so while the server restarts.
struct inherited_sockets {
  std::optional<int> hooks;
  std::optional<int> api;
};

/// Call it once, before any thread starts. Throws, with a message for the user, for one that cannot be used.
[[nodiscard]] inherited_sockets take_sockets();

/// Such as `READY=1`.
void notify(const char* state);

/// Tells the unit's `ExecReload` what has come of its signal.
void answer_reload(bool taken);

}  // namespace headway::server
