#include "http/forges/github/pulls.hpp"

#include <fmt/format.h>

#include "http/forges/payload_facts.hpp"

namespace headway::http {

std::optional<pull_state> read_github_pull_state(const json_view& pull, push_naming push,
                                                 std::optional<std::int64_t> installation) {
  const std::string state = string_or_empty(pull, "/state");
  const std::string updated = string_or_empty(pull, "/updated_at");
  pull_state read{pull.integer_at("/number").value_or(0), state == "open", string_or_empty(pull, "/head/sha"),
                  parse_time(updated).transform(to_time_point)};
  if (read.head.empty() || (!read.open && state != "closed")) return std::nullopt;
  const auto repository = pull.at("/base/repo");
  const auto author = pull.at("/user");
  if (read.number == 0 || !read.updated || !repository) return read;

  // Nobody knows what was there before, or who pushed; bots need both fields all the same.
  const std::string what = read.open ? fmt::format(R"("action":"{}","before":"{:040}","after":{})",
                                                   push.action, 0, pull.at("/head/sha")->text())
                                     : R"("action":"closed")";
  read.event = {
      .event = std::string{read.open ? push.event : "pull_request"},
      .delivery_id = made_up_delivery_id(string_or_empty(*repository, "/full_name"), read, updated),
      .payload = fmt::format(
          R"({{{},"number":{},"pull_request":{},"repository":{},"sender":{},{}"headway":{{"synthesised":true}}}})",
          what, read.number, pull.text(), repository->text(), author ? author->text() : "null",
          installation ? fmt::format(R"("installation":{{"id":{}}},)", *installation) : "")};
  return read;
}

api_result<std::string> pulls_path(const std::string& repository) {
  if (!repository.contains('/') || !is_plain_path(repository, 1))
    return unusable("that is no name of a repository there");
  return "/repos/" + repository + "/pulls";
}

api_result<std::string> permission_path(const std::string& repository, const account& who) {
  const std::string user = who.name.ends_with("[bot]") ? who.name.substr(0, who.name.rfind('[')) : who.name;
  if (!pulls_path(repository) || !is_plain_path(user, 0)) return unknown_there(who);
  return fmt::format("/repos/{}/collaborators/{}{}/permission", repository, user,
                     user == who.name ? "" : "%5Bbot%5D");
}

api_result<bool> permits_pushing(const api_result<response>& reply) {
  if (!reply) return std::unexpected{reply.error()};
  const auto document = json_view::parse(reply->body);
  const auto permission = document ? document->string_at("/permission") : std::nullopt;
  if (!permission) return unusable("the reply has no permission");
  return permission == "write" || permission == "admin" || permission == "owner";
}

}  // namespace headway::http
