#include "http/cluster/attempt.hpp"

#include <utility>

#include "http/wire/admission.hpp"
#include "http/wire/problem.hpp"
#include "store/base/any_stop.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

constexpr const char* node_header = "Headway-Node";
constexpr const char* port_header = "Headway-Port";
constexpr const char* miss_header = "Headway-Miss";

/// The standby has dealt with these: it has read the body, and judged an open server's `Origin`.
bool stays_behind(const header_list::value_type& header) {
  const std::string name = lower_case(header.first);
  return name == "expect" || name == "origin" || name == lower_case(node_header) ||
         name == lower_case(port_header);
}

attempt missed(bool untouched, std::string cause) {
  return std::unexpected{miss{untouched, std::move(cause)}};
}

}  // namespace

task<attempt> ask_local(const local_node& node, port entry, request message) {
  if (!node.certain()) co_return missed(true, "this node's claim has not been renewed in time");
  result<handler> admitted = node.admit(entry, message);
  response answer = co_await respond(std::move(admitted), std::move(message));
  // A 202 rests on a commit, which checked the epoch, so it holds whatever has happened since.
  if (answer.status == 202) co_return answer;
  if (answer.status == status_of(refusal_code::unavailable)) co_return missed(false, describe(answer));
  if (!node.certain()) co_return missed(false, "this node's claim ran out during the request");
  co_return answer;
}

task<attempt> ask_peer(const peer& node, port entry, const request& asked, std::stop_token give_up) {
  const any_stop ended{asked.abandoned, node.superseded.get_token(), std::move(give_up)};
  if (ended.stopped()) co_return missed(true, "the request was not passed on");

  request message{asked.method, asked.target, asked.headers, "", ended.token()};
  std::erase_if(message.headers, stays_behind);
  message.headers.emplace_back(node_header, node.id);
  message.headers.emplace_back(port_header, name_of(entry));
  call_result answer = co_await node.calls.send(std::move(message), asked.body);
  if (!answer) co_return missed(answer.error().fault == call_fault::unreachable, answer.error().detail);
  if (const auto missed_there = find_header(answer->headers, miss_header))
    co_return missed(*missed_there == "untouched", "at the active node's address: " + describe(*answer));
  co_return std::move(*answer);
}

std::optional<passed_on> passing_of(const request& message) {
  const auto node_id = find_header(message.headers, node_header);
  const auto entry = find_header(message.headers, port_header).and_then(enum_named<port>);
  if (!node_id || !entry) return std::nullopt;
  return passed_on{std::string{*node_id}, *entry};
}

response answer_standby(attempt made) {
  if (made) return std::move(*made);
  // It is no problem document, which would count as a refusal. The standby tries again, or refuses by itself.
  return {.status = status_of(refusal_code::unavailable),
          .headers = {{miss_header, made.error().untouched ? "untouched" : "unknown"},
                      {"Content-Type", "text/plain"}},
          .body = std::move(made.error().cause)};
}

}  // namespace headway::http
