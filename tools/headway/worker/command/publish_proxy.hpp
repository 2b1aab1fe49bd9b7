// How a command publishes without holding a token of the server's.
#pragma once

#include <memory>
#include <string>

#include "http/wire/server.hpp"
#include "tools/headway/worker/loop/masking.hpp"
#include "tools/headway/worker/loop/runner.hpp"

namespace headway::worker {

/// A loopback server that passes publications on to the API under the worker's own access. Each run
/// gets a token of its own, which is good only while it lasts and only for its items' review tuples.
/// Secrets in a result are masked.
class publish_proxy {
  struct ledger;

public:
  publish_proxy(boost::asio::io_context& context, http::handler api, int concurrency, secret_mask mask);

  [[nodiscard]] std::string url() const;

  /// An assignment's right to publish, which ends when this goes.
  class pass {
  public:
    pass(const publish_proxy& proxy, const assignment& work);
    ~pass();
    pass(const pass&) = delete;
    pass& operator=(const pass&) = delete;

    const std::string& token() const { return token_; }

  private:
    std::shared_ptr<ledger> ledger_;
    std::string token_;
  };

private:
  std::shared_ptr<ledger> ledger_;
  http::server server_;
};

}  // namespace headway::worker
