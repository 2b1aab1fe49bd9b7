#include "http/forges/github/pulls.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include <fmt/core.h>

#include "http/forges/payload_facts.hpp"
#include "http/webhooks/sign.hpp"
#include "http/wire/crypto.hpp"
#include "store/base/text.hpp"

namespace headway::http::github {

bool is_repository(std::string_view name) {
  const auto is_segment = [](std::string_view part) {
    const auto fits = [](unsigned char c) {
      return std::isalnum(c) != 0 || c == '.' || c == '_' || c == '-';
    };
    return std::ranges::all_of(part, fits) && part.find_first_not_of('.') != std::string_view::npos;
  };
  const std::size_t slash = name.find('/');
  return slash != std::string_view::npos && is_segment(name.substr(0, slash)) &&
         is_segment(name.substr(slash + 1));
}

task<api_result<live_pull>> fetch_pull(api& github, std::string repository, std::int64_t number,
                                       std::stop_token abandoned) {
  if (!is_repository(repository))
    co_return std::unexpected{api_error{api_error::unusable, "the item names no repository on GitHub"}};
  api_query query{.repository = repository, .rest = fmt::format("/pulls/{}", number), .abandoned = abandoned};
  auto reply = co_await github.get(std::move(query));
  if (!reply) co_return std::unexpected{reply.error()};

  const auto pull = json_view::parse(reply->body);
  const std::string state = pull ? string_or_empty(*pull, "/state") : "";
  std::string head = pull ? string_or_empty(*pull, "/head/sha") : "";
  if (head.empty() || (state != "open" && state != "closed"))
    co_return std::unexpected{api_error{
        api_error::unusable, fmt::format("the reply for {}#{} is no pull request", repository, number)}};
  co_return live_pull{state == "open", std::move(head), std::move(reply->body)};
}

std::string next_page(const response& reply) {
  std::string_view links = find_header(reply.headers, "Link").value_or("");
  const std::size_t relation = links.find(R"(rel="next")");
  if (relation == std::string_view::npos) return "";
  links = links.substr(0, links.rfind('>', relation));
  const std::size_t query = links.find('?', links.rfind('<'));
  return query == std::string_view::npos ? "" : std::string{links.substr(query)};
}

std::vector<delivery> synthesise_push(const source& from, const json_view& pull,
                                      std::optional<std::int64_t> installation, time_point now) {
  const auto number = pull.integer_at("/number");
  const auto head = pull.at("/head/sha");
  const auto repository = pull.at("/base/repo");
  const auto author = pull.at("/user");
  if (!number || !head || !repository) return {};

  // Nobody knows what was there before, or who pushed; bots need both fields all the same.
  webhook hook{
      .event = "pull_request",
      .delivery_id =
          uuid_of(fmt::format("{}#{} {} {}", lower_case(string_or_empty(*repository, "/full_name")), *number,
                              head->text(), string_or_empty(pull, "/updated_at"))),
      .payload = fmt::format(
          R"({{"action":"synchronize","number":{},"before":"{:040}","after":{},"pull_request":{},)"
          R"("repository":{},"sender":{},{}"headway":{{"synthesised":true}}}})",
          *number, 0, head->text(), pull.text(), repository->text(), author ? author->text() : "null",
          installation ? fmt::format(R"("installation":{{"id":{}}},)", *installation) : "")};
  const auto message = signed_request(from, std::move(hook), now);
  auto made = message ? receive(from, *message, true, now) : std::unexpected{message.error()};
  if (!made || !time_at(pull, "/updated_at") || made->front().facts.head.empty() ||
      made->front().facts.repository.empty())
    return {};
  for (delivery& each : *made) each.reopens_completed = false;
  return std::move(*made);
}

}  // namespace headway::http::github
