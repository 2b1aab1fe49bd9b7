#include "tools/headway/worker/forward/probe.hpp"

#include <fmt/core.h>

#include "http/json/view.hpp"

namespace headway::worker {
namespace {

constexpr std::size_t max_status_page = std::size_t{1} << 20U;

std::optional<bool> truth_at(const http::json_view& page, std::string_view pointer) {
  if (const auto count = page.integer_at(pointer)) return *count != 0;
  return page.boolean_at(pointer);
}

}  // namespace

status_probe::status_probe(const boost::asio::any_io_executor& executor, const forward_settings& settings)
    : settings_{settings.idle.value()},
      page_{executor,
            settings_.url,
            {.timeout = settings.timeout, .max_reply = max_status_page, .ca_file = settings.ca_file}} {}

task<bot_status> status_probe::ask(std::stop_token abandoned) const {
  http::request message{.method = "GET", .abandoned = std::move(abandoned)};
  const http::call_result reply = co_await page_.send(std::move(message));
  if (reply) co_return read(*reply);
  bot_status unanswered{.fault = reply.error().detail,
                        .gone = reply.error().fault == http::call_fault::unreachable};
  co_return unanswered;
}

bot_status status_probe::read(const http::response& reply) const {
  if (reply.status / 100 != 2) return {.fault = fmt::format("idle.url answered {}", reply.status)};
  const auto page = http::json_view::parse(reply.body);
  if (!page) return {.fault = "idle.url did not answer with JSON"};
  const auto busy = truth_at(*page, settings_.busy);
  if (!busy) return {.fault = fmt::format("idle.url has no whole number or boolean at {}", settings_.busy)};
  return {.busy = *busy, .closing = !settings_.closing.empty() && truth_at(*page, settings_.closing) == true};
}

}  // namespace headway::worker
