// One lean client for each kind of server, so that all of them meet the same sender. Loopback only.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "tools/benchmark/traffic.hpp"

namespace headway::benchmark {

/// Has one request in flight at a time. Throws if a reply is not a success.
class client {
public:
  virtual ~client() = default;

  [[nodiscard]] virtual int socket() const = 0;
  virtual void send() = 0;

  /// Reads what has arrived, waiting if nothing has. Once the reply is whole, says how many items it
  /// has acknowledged or finished.
  [[nodiscard]] virtual std::optional<std::size_t> receive() = 0;

  std::size_t await_reply();
};

[[nodiscard]] std::unique_ptr<client> http_producer(int port, traffic& source);
[[nodiscard]] std::unique_ptr<client> redis_producer(int port, traffic& source);
[[nodiscard]] std::unique_ptr<client> postgres_producer(int port, traffic& source);

/// Claims a batch and completes it, in turn.
[[nodiscard]] std::unique_ptr<client> http_worker(int port, int batch);

}  // namespace headway::benchmark
