#include "tools/headway/client/api.hpp"

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <fmt/core.h>

#include "http/wire/client.hpp"
#include "http/wire/problem.hpp"

namespace headway::client {
namespace {

/// A reply may carry a payload as large as any `max_body`.
constexpr std::size_t max_api_reply = std::size_t{2} << 30U;

/// A reply wraps a payload, which may itself be nested up to the limit.
constexpr std::size_t max_reply_depth = http::json_view::max_depth + 8;

http::json_view parse_reply(std::string_view text) {
  auto parsed = http::json_view::parse(text, max_reply_depth);
  if (!parsed)
    throw error{fmt::format("the reply is not JSON ({}); is that Headway's API?", parsed.error().detail),
                200};
  return *std::move(parsed);
}

http::task<http::response> exchange(http::client server, endpoint to, http::request message) {
  if (!to.token.empty()) message.headers.emplace_back("Authorization", "Bearer " + to.token);
  if (!message.body.empty() && !http::find_header(message.headers, "Content-Type"))
    message.headers.emplace_back("Content-Type", "application/json");
  http::call_result reply = co_await server.send(std::move(message));
  if (!reply && reply.error().fault == http::call_fault::unreachable) {
    throw error{fmt::format("{}; start `headway serve`, or name the server with --api or HEADWAY_API",
                            reply.error().detail)};
  }
  if (!reply) throw error{reply.error().detail};
  if (reply->status == http::status_of(refusal_code::unauthorized)) {
    const char* const what = to.token.empty() ? "needs a token" : "does not know the token";
    throw error{fmt::format("{} {}: {}", to.url, what, to.token_advice), reply->status,
                refusal_code::unauthorized};
  }
  co_return *std::move(reply);
}

}  // namespace

document::document(http::response reply)
    : text_{std::make_shared<const std::string>(accepted(std::move(reply)))}, root_{parse_reply(*text_)} {}

std::string accepted(http::response reply) {
  if (reply.status / 100 == 2) return std::move(reply.body);
  const auto refused = http::read_problem(reply);
  throw error{http::describe(reply), reply.status, refused ? std::optional{refused->code} : std::nullopt};
}

http::handler connect(boost::asio::any_io_executor executor, const endpoint& to, duration timeout) {
  http::client server{std::move(executor), to.url, {.timeout = timeout, .max_reply = max_api_reply}};
  return [server, to](http::request message) { return exchange(server, to, std::move(message)); };
}

http::task<document> call(http::handler api, http::request message) {
  http::response reply = co_await api(std::move(message));
  co_return document{std::move(reply)};
}

std::string escape(std::string_view text) {
  return boost::urls::encode(text, boost::urls::unreserved_chars);
}

std::string lane_path(std::string_view lane, std::string_view rest) {
  return fmt::format("/v1/lanes/{}{}", escape(lane), rest);
}

std::string query(std::initializer_list<std::pair<std::string_view, std::string_view>> fields) {
  std::string out;
  for (const auto& [name, value] : fields)
    if (!value.empty()) out += fmt::format("{}{}={}", out.empty() ? '?' : '&', name, escape(value));
  return out;
}

}  // namespace headway::client
