#pragma once

#include <vector>

#include "http/api/call.hpp"

namespace headway::http {

/// Serves the API port: finds a request's route, checks its token, and runs it.
class router {
public:
  router(const service& api, access_rules access, std::vector<route> routes);

  /// Judges a request by its head alone, so that a stranger's body is never read.
  [[nodiscard]] result<void> admit(const request& head) const;

  [[nodiscard]] task<response> respond(request message) const;

  /// For callers inside the server, who bear no token.
  [[nodiscard]] task<response> respond_with_full_access(request message) const;

private:
  struct destination {
    const route* to = nullptr;
    const token* caller = nullptr;
    text_map path;
    text_map query;
    const lane_policy* lane = nullptr;
  };

  [[nodiscard]] result<destination> resolve(const request& head, result<const token*> caller) const;
  [[nodiscard]] task<response> run(result<destination> found, request message) const;

  const service& api_;
  access_rules access_;
  std::vector<route> routes_;
};

}  // namespace headway::http
