#include "http/forges/reply_facts.hpp"

#include <algorithm>
#include <string>

#include <curl/curl.h>

#include "store/base/text.hpp"

namespace headway::http {

reply_facts facts_of_reply(const response& reply) {
  using std::chrono::seconds;
  const auto header = [&](const std::string& name) {
    return std::string{find_header(reply.headers, name).value_or("")};
  };
  const std::time_t date = curl_getdate(header("Date").c_str(), nullptr);
  const std::chrono::sys_seconds sent_at =
      date > 0 ? std::chrono::sys_seconds{seconds{date}} : std::chrono::floor<seconds>(wall_time());
  reply_facts read{.sent_at = sent_at, .free = reply.status == 304};
  for (const std::string prefix : {"X-RateLimit-", "RateLimit-"}) {
    const auto remaining = whole_number<std::uint32_t>(header(prefix + "Remaining"));
    const auto limit = whole_number<std::uint32_t>(header(prefix + "Limit"));
    const auto reset = whole_number<std::uint32_t>(header(prefix + "Reset"));
    if (remaining && limit && reset)
      read.left = {*remaining, *limit,
                   std::clamp<seconds>(seconds{*reset} - sent_at.time_since_epoch(), seconds{},
                                       std::chrono::hours{1})};
  }
  return read;
}

}  // namespace headway::http
