#include "http/cluster/repeatable.hpp"

#include <algorithm>

#include <boost/url/parse.hpp>

#include "http/json/view.hpp"
#include "http/webhooks/receive.hpp"

namespace headway::http {
namespace {

std::vector<std::string> segments_of(const request& message) {
  const auto url = boost::urls::parse_origin_form(message.target);
  if (!url) return {};
  return {url->segments().begin(), url->segments().end()};
}

/// What ends `/v1/lanes/{lane}/...`; empty for any other path.
std::string lane_action_of(const request& message) {
  const std::vector<std::string> path = segments_of(message);
  return path.size() > 3 && path[1] == "lanes" ? path.back() : "";
}

bool has_field(const request& message, std::string_view pointer) {
  const auto body = json_view::parse(message.body);
  return body && !body->string_at(pointer).value_or("").empty();
}

/// One that is refused or ignored changes nothing, and any other is known again by its delivery id.
bool is_repeatable_webhook(const request& message, std::span<const source> sources) {
  const std::vector<std::string> path = segments_of(message);
  const auto from = std::ranges::find(sources, path.size() > 1 ? path[1] : "", &source::name);
  if (from == sources.end()) return false;
  const result<delivery> read = receive(*from, message, /*open=*/true, wall_time());
  return !read || read->ignored || !read->facts.delivery_id.empty();
}

}  // namespace

bool is_repeatable(port entry, const request& message, std::span<const source> sources) {
  if (message.method == "GET") return true;
  if (entry == port::hooks) return is_repeatable_webhook(message, sources);
  const std::string action = lane_action_of(message);
  if (action == "claim") return has_field(message, "/claim_id");
  if (action == "items" || action == "publications") return has_field(message, "/delivery_id");
  return action == "heartbeat" || action == "finish" || action == "pause" || action == "resume";
}

bool is_long_poll(port entry, const request& message) {
  const std::string action = entry == port::api ? lane_action_of(message) : "";
  return action == "claim" || action == "heartbeat";
}

}  // namespace headway::http
