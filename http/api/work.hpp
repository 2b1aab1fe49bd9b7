// What the routes of workers share.
#pragma once

#include <chrono>
#include <vector>

#include "http/api/call.hpp"
#include "http/api/fields.hpp"
#include "store/base/any_stop.hpp"

namespace headway::http {

/// A long poll's wait, which ends early when its client leaves or the server stops.
class poll_wait {
public:
  poll_wait(const call& asked, const fields& in)
      : limit_{in.span("wait_ms", {}, max_wait).value_or(duration{})},
        ended_{asked.message.abandoned, asked.api.closing()} {}

  wait_limit get() const { return {limit_, ended_.source()}; }

private:
  static constexpr duration max_wait = std::chrono::seconds{60};

  duration limit_;
  any_stop ended_;
};

[[nodiscard]] task<result<std::vector<member_result>>> send_reports(const async_engine& api,
                                                                    finish_request& asked);

void add_claim_route(std::vector<route>& routes);

}  // namespace headway::http
