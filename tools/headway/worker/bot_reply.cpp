#include "tools/headway/worker/bot_reply.hpp"

#include <algorithm>

#include <boost/algorithm/string/trim.hpp>
#include <curl/curl.h>
#include <fmt/core.h>

#include "store/base/text.hpp"

namespace headway::worker {
namespace {

constexpr std::size_t max_quoted = 500;

}  // namespace

std::optional<duration> parse_retry_after(std::string_view text, time_point now) {
  const std::string value = boost::trim_copy(std::string{text});
  if (!value.empty() && value.find_first_not_of("0123456789") == std::string::npos) {
    const auto seconds = whole_number<std::uint32_t>(value);
    return seconds ? std::min<duration>(std::chrono::seconds{*seconds}, max_retry_in) : max_retry_in;
  }
  const std::chrono::sys_seconds then{std::chrono::seconds{curl_getdate(value.c_str(), nullptr)}};
  if (then.time_since_epoch().count() < 0) return std::nullopt;
  return std::clamp(std::chrono::ceil<duration>(then - now), duration{}, max_retry_in);
}

report report_for(const http::response& reply, bool quote, time_point now) {
  const int status = reply.status;
  if (status / 100 == 2) return {outcome::completed};

  report said{outcome::failed, fmt::format("the bot answered {}", status)};
  if (status / 100 == 3) said.error += "; redirects are not followed, so set forward.url to where it leads";
  if (status == 401) said.error += "; has it the secret that this delivery was signed with?";
  if (status == 404) said.error += "; is the path of forward.url right?";
  if (const std::string start = boost::trim_copy(start_of(reply.body, max_quoted)); quote && !start.empty())
    said.error += '\n' + start;
  if (status == 403 || status == 408 || status == 429 || status / 100 == 5) {
    said.result = outcome::retry;
    said.retry_in = parse_retry_after(http::find_header(reply.headers, "Retry-After").value_or(""), now);
  }
  if (status == 429) said.hold = hold_scope::group;
  return said;
}

}  // namespace headway::worker
