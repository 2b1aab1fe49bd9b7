#pragma once

#include <vector>

#include "http/api/call.hpp"
#include "http/wire/admission.hpp"

namespace headway::http {

/// Null if none of them takes the request.
[[nodiscard]] const route* route_of(const std::vector<route>& routes, const request& head);

/// Serves the API port: finds a request's route, checks its token, and runs it.
class router {
public:
  router(const async_engine& api, access_rules access, std::vector<route> routes);

  /// The port's admission.
  [[nodiscard]] result<handler> admit(const request& head) const;
  /// For callers inside the server, who bear no token.
  [[nodiscard]] task<response> respond_with_full_access(request message) const;

private:
  [[nodiscard]] result<handler> resolve(const request& head, const token& caller) const;

  const async_engine& api_;
  access_rules access_;
  std::vector<route> routes_;
};

}  // namespace headway::http
