#include "tools/headway/worker/forward/bot_reply.hpp"

#include <algorithm>

#include <boost/algorithm/string/trim.hpp>
#include <curl/curl.h>
#include <fmt/core.h>
#include <re2/re2.h>

#include "store/base/text.hpp"

namespace headway::worker {
namespace {

constexpr std::size_t max_quoted = 500;

std::string_view hint_for(int status, bot_remark remark) {
  if (remark == bot_remark::bad_signature) return "; has it the secret that this delivery was signed with?";
  if (remark == bot_remark::handler_failed) return ", which is its handler's own error";
  if (remark == bot_remark::not_allowed) return "; the repository is not on its allow list";
  if (status / 100 == 3) return "; redirects are not followed, so set forward.url to where it leads";
  if (status == 401) return "; if it or a proxy before it wants credentials, set forward.headers";
  return status == 404 ? "; is the path of forward.url right?" : "";
}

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

bot_remark remark_in(const http::response& reply) {
  const std::string text = lower_case(reply.body.substr(0, max_quoted));
  if (reply.status == 202 && text.starts_with("still processing")) return bot_remark::still_working;
  if (reply.status / 100 != 4) return bot_remark::none;
  if (reply.status == 403 && (text.contains("allowlisted") || text.contains("whitelisted")))
    return bot_remark::not_allowed;
  // Octokit words its own complaints as it does a handler's.
  static const re2::RE2 thrown{R"(^(\{\s*"error"\s*:\s*")?\w*error: )"};
  const bool octokits_own = text.contains("[@octokit/webhooks]");
  if (!octokits_own && !text.contains("invalid json") && re2::RE2::PartialMatch(text, thrown))
    return bot_remark::handler_failed;
  const bool speaks_of_proof =
      text.contains("signature") || text.contains("secret") || text.contains("authentication failed");
  return (reply.status == 400 || reply.status == 401) && speaks_of_proof ? bot_remark::bad_signature
                                                                         : bot_remark::none;
}

bool looks_down(const http::call_result& reply) {
  return reply ? reply->status == 502 || reply->status == 503
               : reply.error().fault == http::call_fault::broken;
}

report report_for(const http::response& reply, bool quote, time_point now, const forward_settings& settings) {
  const int status = reply.status;
  if (status / 100 == 2) return {outcome::completed};
  const bot_remark remark = remark_in(reply);
  report said{outcome::failed, fmt::format("the bot answered {}{}", status, hint_for(status, remark))};
  if (quote) said.quoted = boost::trim_copy(start_of(reply.body, max_quoted));

  const bool may_pass = (status == 403 && remark != bot_remark::not_allowed) || status == 408 ||
                        status == 429 || status / 100 == 5 || remark == bot_remark::handler_failed;
  if (settings.fail_on.contains(status) || (!may_pass && !settings.retry_on.contains(status))) return said;
  said.result = outcome::retry;
  said.retry_in = parse_retry_after(http::find_header(reply.headers, "Retry-After").value_or(""), now);
  if (status == 429) said.hold = hold_scope::group;
  return said;
}

}  // namespace headway::worker
