#include "http/forges/github/api.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include <fmt/core.h>

#include "http/forges/github/app_key.hpp"
#include "http/json/view.hpp"
#include "http/wire/problem.hpp"
#include "store/base/text.hpp"

namespace headway::http::github {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_api_reply = std::size_t{16} << 20U;
constexpr std::size_t max_accounts = 10'000;
/// GitHub's limits are by the hour, so a longer wait would come from a wrong clock.
constexpr std::chrono::seconds longest_limit = 1h;
/// An installation's token lasts an hour.
constexpr std::chrono::minutes token_use = 50min;

std::optional<std::int64_t> number_in(const response& reply, std::string_view header) {
  return whole_number<std::uint32_t>(find_header(reply.headers, header).value_or(""));
}

std::string complaint_in(const response& reply) {
  const auto document = json_view::parse(reply.body);
  const auto message = document ? document->string_at("/message") : std::nullopt;
  return fmt::format("{} {}", reply.status, message ? message->substr(0, 200) : reason_phrase(reply.status));
}

std::unexpected<api_error> rate_limited(time_point until) {
  return std::unexpected{
      api_error{api_error::limited, "GitHub's rate limit holds until " + format_time(until)}};
}

}  // namespace

std::optional<time_point> limited_until(const response& reply, time_point now) {
  const auto after = [now](std::chrono::seconds wait) { return now + std::clamp(wait, 1s, longest_limit); };
  const bool refused = reply.status == 403 || reply.status == 429;
  if (const auto wait = number_in(reply, "Retry-After"); wait && refused)
    return after(std::chrono::seconds{*wait});
  if (const auto reset = number_in(reply, "X-RateLimit-Reset");
      reset && number_in(reply, "X-RateLimit-Remaining") == 0)
    return after(std::chrono::ceil<std::chrono::seconds>(time_point{std::chrono::seconds{*reset}} - now));
  // A 403 is also what a missing permission gets, and that must not hold up other repositories.
  if (reply.status == 429 || (refused && lower_case(reply.body).contains("rate limit"))) return after(1min);
  return std::nullopt;
}

api::api(boost::asio::any_io_executor executor, api_settings settings)
    : settings_{std::move(settings)},
      client_{std::move(executor),
              settings_.url,
              {.timeout = settings_.timeout,
               .max_reply = max_api_reply,
               .ca_file = settings_.ca_file,
               .follow_redirects = true}} {}

template <class Function>
auto api::with_account(const std::string& repository, Function use) {
  const std::scoped_lock lock{mutex_};
  if (accounts_.size() > max_accounts) accounts_.clear();
  return use(
      accounts_[settings_.token.empty() ? lower_case(repository.substr(0, repository.find('/'))) : ""]);
}

task<api_result<response>> api::get(api_query query) {
  auto token = co_await token_for(query);
  if (!token) co_return std::unexpected{token.error()};
  std::string path = "/repos/" + query.repository + query.rest;
  co_return co_await call("GET", std::move(path), std::move(*token), std::move(query));
}

std::optional<std::int64_t> api::installation_of(const std::string& repository) {
  return with_account(repository, [](const account& known) { return known.installation; });
}

task<api_result<std::string>> api::token_for(api_query query) {
  if (!settings_.token.empty()) co_return settings_.token;
  const account known = with_account(query.repository, [](const account& found) { return found; });
  if (wall_time() < known.good_until) co_return known.token;

  query.etag.clear();
  const std::string proof = app_jwt(settings_.app_id, settings_.private_key, wall_time()).value_or("");
  const auto field = [](const response& reply, auto read, std::string_view pointer) {
    const auto document = json_view::parse(reply.body);
    return document ? ((*document).*read)(pointer) : std::nullopt;
  };
  std::string path = "/repos/" + query.repository + "/installation";
  const auto found = co_await call("GET", path, proof, query);
  if (!found) co_return std::unexpected{found.error()};
  const auto installation = field(*found, &json_view::integer_at, "/id");
  if (!installation)
    co_return std::unexpected{api_error{api_error::unusable, path + " named no installation"}};

  path = fmt::format("/app/installations/{}/access_tokens", *installation);
  const auto granted = co_await call("POST", path, proof, query);
  if (!granted) co_return std::unexpected{granted.error()};
  const auto token = field(*granted, &json_view::string_at, "/token");
  if (!token) co_return std::unexpected{api_error{api_error::unusable, path + " gave no token"}};

  with_account(query.repository, [&](account& kept) {
    kept = {*token, wall_time() + token_use, installation, kept.limited_until};
  });
  co_return *token;
}

task<api_result<response>> api::call(std::string method, std::string path, std::string token,
                                     api_query query) {
  const time_point resumes =
      with_account(query.repository, [](const account& known) { return known.limited_until; });
  if (wall_time() < resumes) co_return rate_limited(resumes);

  request message{
      .method = std::move(method),
      .target = path,
      .headers = {{"Authorization", "Bearer " + token}, {"Accept", "application/vnd.github+json"}},
      .abandoned = query.abandoned};
  if (!query.etag.empty()) message.headers.emplace_back("If-None-Match", query.etag);
  call_result reply = co_await client_.send(std::move(message));
  if (!reply) co_return std::unexpected{api_error{api_error::away, reply.error().detail}};

  const auto limit = limited_until(*reply, wall_time());
  with_account(query.repository, [&](account& known) {
    if (limit) known.limited_until = std::max(known.limited_until, *limit);
    if (reply->status == 401) known.good_until = {};
  });
  if (reply->status / 100 == 2 || (reply->status == 304 && !query.etag.empty())) co_return std::move(*reply);
  if (limit) co_return rate_limited(*limit);
  co_return std::unexpected{api_error{reply->status >= 500 ? api_error::away : api_error::unusable,
                                      fmt::format("{} answered {}", path_of(path), complaint_in(*reply))}};
}

}  // namespace headway::http::github
