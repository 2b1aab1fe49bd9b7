#include "http/forges/api_client.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "http/wire/problem.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_api_reply = std::size_t{32} << 20U;
/// The forges' limits are by the hour at most, so a longer wait would come from a wrong clock.
constexpr std::chrono::seconds longest_limit = 1h;
/// A write that is given up leaves a doubt, and GitHub works on a request for up to 10 s.
constexpr duration least_write_timeout = 15s;

std::optional<std::int64_t> number_in(const response& reply, std::string_view header) {
  return whole_number<std::uint32_t>(find_header(reply.headers, header).value_or(""));
}

std::string complaint_in(const response& reply) {
  const auto document = json_view::parse(reply.body);
  const auto message = document ? document->string_at("/message") : std::nullopt;
  return fmt::format("{} {}", reply.status, message ? start_of(*message, 200) : reason_phrase(reply.status));
}

std::unexpected<api_error> rate_limited(time_point until) {
  return std::unexpected{api_error{.cause = api_error::limited,
                                   .detail = "the forge's rate limit holds until " + format_time(until),
                                   .until = until}};
}

}  // namespace

std::optional<time_point> limited_until(const response& reply, time_point now, int before) {
  const auto after = [now](std::chrono::seconds wait) { return now + std::clamp(wait, 1s, longest_limit); };
  const bool refused = reply.status == 403 || reply.status == 429;
  if (const auto wait = number_in(reply, "Retry-After"); wait && refused)
    return after(std::chrono::seconds{*wait});
  // The time of the reset is by the forge's clock.
  const time_point theirs = find_header(reply.headers, "Date") ? facts_of_reply(reply).sent_at : now;
  for (const std::string name : {"X-RateLimit-", "RateLimit-"})
    if (const auto reset = number_in(reply, name + "Reset");
        reset && number_in(reply, name + "Remaining") == 0)
      return after(
          std::chrono::ceil<std::chrono::seconds>(time_point{std::chrono::seconds{*reset}} - theirs));
  // A 403 is also what a missing permission gets, and that must not hold up other repositories.
  if (reply.status == 429 || (refused && lower_case(reply.body).contains("rate limit")))
    return after(1min * (1U << static_cast<unsigned>(std::min(before, 6))));
  return std::nullopt;
}

std::string next_page(const response& reply) {
  std::string_view links = find_header(reply.headers, "Link").value_or("");
  const std::size_t relation = links.find(R"(rel="next")");
  if (relation == std::string_view::npos) return "";
  links = links.substr(0, links.rfind('>', relation));
  const std::size_t query = links.find('?', links.rfind('<'));
  return query == std::string_view::npos ? "" : std::string{links.substr(query)};
}

api_client::api_client(const boost::asio::any_io_executor& executor, const api_settings& settings,
                       header_list headers, std::optional<std::size_t> writes_a_minute)
    : client_{executor,
              settings.url,
              {.timeout = settings.timeout,
               .max_reply = max_api_reply,
               .ca_file = settings.ca_file,
               .follow_redirects = true}},
      writer_{executor,
              settings.url,
              {.timeout = std::max(settings.timeout, least_write_timeout),
               .max_reply = max_api_reply,
               .ca_file = settings.ca_file,
               .resend = false}},
      writes_a_minute_{writes_a_minute},
      headers_{std::move(headers)} {}

std::optional<time_point> api_client::take_turn(rate_limit& own, bool writes) const {
  const time_point now = wall_time();
  if (now < own.until) return own.until;
  if (!writes || !writes_a_minute_) return std::nullopt;
  std::erase_if(own.writes, [now](time_point then) { return then + 1min <= now || then > now; });
  if (own.writes.size() >= *writes_a_minute_) return own.writes.front() + 1min;
  own.writes.push_back(now);
  return std::nullopt;
}

task<api_result<response>> api_client::call(std::string method, std::string target, api_token token,
                                            page_query asked, std::optional<std::string> body) {
  const bool writes = body.has_value();
  std::unique_lock lock{mutex_};
  rate_limit& own = limits_[token.installation];
  if (const auto until = take_turn(own, writes)) co_return rate_limited(*until);
  lock.unlock();

  const std::string path{path_of(target)};
  request message{.method = std::move(method),
                  .target = asked.query.empty() ? std::move(target) : path + asked.query,
                  .headers = headers_,
                  .body = std::move(body).value_or(""),
                  .abandoned = asked.abandoned};
  message.headers.emplace_back("Authorization", "Bearer " + token.secret);
  if (!asked.etag.empty()) message.headers.emplace_back("If-None-Match", asked.etag);
  if (!message.body.empty()) message.headers.emplace_back("Content-Type", "application/json");
  const client& through = writes ? writer_ : client_;
  call_result reply = co_await through.send(std::move(message));
  if (!reply)
    co_return std::unexpected{
        api_error{.cause = api_error::away,
                  .detail = reply.error().detail,
                  .in_doubt = writes && reply.error().fault != call_fault::unreachable}};

  lock.lock();
  const auto limit = limited_until(*reply, wall_time(), own.in_a_row);
  // Calls that were sent together are refused together, and count as one.
  if (wall_time() >= own.until) own.in_a_row = limit ? own.in_a_row + 1 : 0;
  own.until = std::max(own.until, limit.value_or(own.until));
  if (reply->status / 100 == 2 || (reply->status == 304 && !asked.etag.empty())) co_return std::move(*reply);
  if (limit) co_return rate_limited(*limit);
  co_return std::unexpected{api_error{.cause = reply->status >= 500 ? api_error::away : api_error::unusable,
                                      .detail = fmt::format("{} answered {}", path, complaint_in(*reply)),
                                      .status = reply->status,
                                      .in_doubt = writes && (reply->status == 502 || reply->status == 504)}};
}

}  // namespace headway::http
