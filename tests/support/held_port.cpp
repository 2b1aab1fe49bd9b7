#include "tests/support/held_port.hpp"

#include <netinet/in.h>
#include <sys/socket.h>

#include "tools/headway/worker/process/stdio.hpp"

namespace headway::test {

held_port::held_port() : holder_{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)} {
  const int on = 1;
  sockaddr_in bound{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof bound;
  if (::setsockopt(holder_.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0 ||
      ::bind(holder_.get(), reinterpret_cast<const sockaddr*>(&bound), size) != 0 ||
      ::getsockname(holder_.get(), reinterpret_cast<sockaddr*>(&bound), &size) != 0)
    worker::throw_errno("cannot hold a port");
  where_.port = ntohs(bound.sin_port);
}

}  // namespace headway::test
