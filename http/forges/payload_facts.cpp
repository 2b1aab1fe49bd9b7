#include "http/forges/payload_facts.hpp"

#include <utility>

#include <fmt/core.h>

#include "http/wire/message.hpp"
#include "store/base/text.hpp"

namespace headway::http {

result<std::string> required_header(const header_list& headers, std::string_view name) {
  if (std::string value = optional_header(headers, name); !value.empty()) return value;
  return refuse(refusal_code::missing_header,
                fmt::format("{} is missing; is this source's provider the sender's?", name));
}

std::string optional_header(const header_list& headers, std::string_view name) {
  return valid_utf8(find_header(headers, name).value_or(""));
}

std::string string_or_empty(const json_view& value, std::string_view pointer) {
  return value.string_at(pointer).value_or("");
}

std::optional<item_version> time_at(const json_view& value, std::string_view pointer) {
  return parse_time(string_or_empty(value, pointer));
}

void about_number(parsed_webhook& read, std::optional<std::int64_t> number) {
  read.facts.number = number;
  if (number && !read.facts.repository.empty())
    read.subject = fmt::format("{}#{}", lower_case(read.facts.repository), *number);
}

void about_ref(parsed_webhook& read, std::string_view ref, std::string before, std::string after) {
  // The forges write a commit that does not exist as zeros.
  for (std::string* commit : {&before, &after})
    if (commit->find_first_not_of('0') == std::string::npos) commit->clear();
  read.may_cover = ref.starts_with("refs/heads/") && !after.empty();
  read.facts.before = std::move(before);
  read.facts.head = std::move(after);
  if (!ref.empty() && !read.facts.repository.empty())
    read.subject = fmt::format("{}@{}", lower_case(read.facts.repository), ref);
}

parsed_webhook read_github_shape(std::string event, const json_view& payload, std::string_view push_action) {
  parsed_webhook read{
      .facts = {.event = std::move(event), .repository = string_or_empty(payload, "/repository/full_name")}};
  item_facts& facts = read.facts;
  if (facts.event == "push") {
    about_ref(read, string_or_empty(payload, "/ref"), string_or_empty(payload, "/before"),
              string_or_empty(payload, "/after"));
    if (const auto pushed = payload.integer_at("/repository/pushed_at")) facts.version = timestamp{*pushed};
    return read;
  }

  facts.action = string_or_empty(payload, "/action");
  if (const auto pull = payload.at("/pull_request"); pull && pull->kind() == json_kind::object) {
    about_number(read, pull->integer_at("/number").or_else([&] { return payload.integer_at("/number"); }));
    facts.version = time_at(*pull, "/updated_at");
    facts.head = string_or_empty(*pull, "/head/sha");
    read.draft = pull->boolean_at("/draft").value_or(false);
  } else if (const auto issue = payload.at("/issue")) {
    about_number(read, issue->integer_at("/number"));
    facts.version = time_at(*issue, "/updated_at");
  }
  if (facts.event != "pull_request") return read;

  if (!facts.number) about_number(read, payload.integer_at("/number"));
  if (facts.action == push_action) facts.before = string_or_empty(payload, "/before");
  facts.reopens = facts.action == "reopened";
  if (facts.action == push_action || facts.action == "opened" || facts.reopens)
    facts.role = item_role::replaceable;
  if (facts.action == "closed") facts.role = item_role::closing;
  return read;
}

std::optional<std::string> guess_github_event(const json_view& payload) {
  const auto has = [&payload](std::string_view pointer) {
    const auto found = payload.at(pointer);
    return found && found->kind() != json_kind::null;
  };
  if (has("/zen")) return "ping";
  if (has("/issue")) return has("/comment") ? "issue_comment" : "issues";
  if (has("/pull_request") && has("/comment")) return "pull_request_review_comment";
  if (has("/pull_request")) return has("/review") ? "pull_request_review" : "pull_request";
  if (has("/ref") && has("/after")) return "push";
  return std::nullopt;
}

}  // namespace headway::http
