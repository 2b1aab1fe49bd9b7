// What a forge says about itself in the headers of any reply.
#pragma once

#include <cstdint>
#include <optional>

#include "http/wire/message.hpp"
#include "store/base/time.hpp"

namespace headway::http {

/// What is left of a rate limit.
struct allowance {
  std::int64_t remaining = 0;
  std::int64_t limit = 0;
  duration renewed_in{};
};

struct reply_facts {
  time_point sent_at;  ///< By the forge's clock, in whole seconds. By ours if it does not say.
  std::optional<allowance> left;
  bool free = false;  ///< It is a 304.
};

[[nodiscard]] reply_facts facts_of_reply(const response& reply);

}  // namespace headway::http
