#include "http/forges/payload_facts.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "http/wire/message.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

void set_subject(parsed_webhook& read, std::string& which, std::string subject) {
  if (read.facts.repository.empty())
    read.facts.lacks = needed_fact::repository;
  else
    which = std::move(subject);
}

}  // namespace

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

std::string first_string(const json_view& value, pointer_list pointers) {
  for (const std::string_view each : pointers)
    if (std::string found = string_or_empty(value, each); !found.empty()) return found;
  return "";
}

std::string joined_name(const json_view& value, std::string_view owner, std::string_view name) {
  const std::string first = string_or_empty(value, owner);
  const std::string second = string_or_empty(value, name);
  return first.empty() || second.empty() ? "" : first + '/' + second;
}

std::string name_at(const json_view& value, std::string_view pointer) {
  const auto found = pointer.empty() ? std::nullopt : value.at(pointer);
  if (!found) return "";
  return found->kind() == json_kind::number ? std::string{found->text()} : found->string().value_or("");
}

std::optional<std::int64_t> number_at(const json_view& value, std::string_view pointer) {
  const std::string written = name_at(value, pointer);
  const std::size_t point = std::min(written.find('.'), written.size());
  if (written.find_first_not_of('0', point + 1) != std::string::npos) return std::nullopt;
  return whole_number(std::string_view{written}.substr(0, point));
}

std::optional<item_version> time_at(const json_view& value, std::string_view pointer) {
  return parse_time(string_or_empty(value, pointer));
}

std::vector<std::string> strings_in(const json_view& value, std::string_view array, std::string_view field) {
  std::vector<std::string> found;
  for (const json_view& each : value.elements_at(array)) found.push_back(string_or_empty(each, field));
  return found;
}

header_list headers_in(const json_view& value, std::string_view object, std::string_view prefix) {
  header_list found;
  if (const auto all = value.at(object))
    for (const auto& [name, text] : all->members())
      if (lower_case(name).starts_with(prefix)) found.emplace_back(name, text.string().value_or(""));
  return found;
}

std::string message_of(const json_view& push, std::string_view commit) {
  for (const json_view& each : push.elements_at("/commits"))
    if (each.string_at("/id") == commit) return string_or_empty(each, "/message");
  return "";
}

void read_time(parsed_webhook& read, const json_view& value, pointer_list pointers) {
  for (const std::string_view each : pointers) {
    const auto found = value.at(each);
    if (!found || found->kind() == json_kind::null) continue;
    read.facts.version = found->string().and_then(parse_time);
    if (!read.facts.version) read.facts.lacks = needed_fact::time;
    return;
  }
}

void about_number(parsed_webhook& read, std::optional<std::int64_t> number) {
  read.facts.number = number;
  if (!number) read.facts.lacks = needed_fact::number;
  if (number) set_subject(read, read.subject, fmt::format("#{}", *number));
}

void about_issue(parsed_webhook& read, std::optional<std::int64_t> number) {
  about_number(read, number);
  if (!read.subject.empty()) read.subject.insert(1, "issue-");
}

void about_ref(parsed_webhook& read, std::string ref, std::string before, std::string after) {
  item_facts& facts = read.facts;
  facts.on_branch = read.may_cover = ref.starts_with("refs/heads/");
  facts.push = facts.on_branch && !is_zeros(after);
  facts.reopens = facts.push && is_zeros(before);
  if (facts.on_branch && !facts.push) facts.role = item_role::closing;
  if (after.empty()) facts.lacks = needed_fact::head;
  if (!is_zeros(before)) facts.before = std::move(before);
  if (!is_zeros(after)) facts.head = std::move(after);
  if (!ref.empty()) set_subject(read, read.subject, '@' + ref);
  facts.ref = std::move(ref);
}

void about_refs(parsed_webhook& read, std::vector<ref_change> changes) {
  const auto is_branch = [](const ref_change& change) { return change.ref.starts_with("refs/heads/"); };
  const auto chosen = changes.size() == 1 ? changes.begin() : std::ranges::find_if(changes, is_branch);
  if (chosen == changes.end() || chosen->ref.empty()) return;
  about_ref(read, std::move(chosen->ref), std::move(chosen->before), std::move(chosen->after));
  read.facts.several_refs = changes.size() > 1;
}

void about_run(parsed_webhook& read, std::string_view id, run_stage stage) {
  read.facts.stage = stage;
  if (id.empty())
    read.facts.lacks = needed_fact::number;
  else
    set_subject(read, read.own_subject, fmt::format("@{}/{}", read.facts.event, id));
}

std::optional<bool> differ(const std::string& head_id, const std::string& base_id) {
  return head_id.empty() || base_id.empty() ? std::nullopt : std::optional{head_id != base_id};
}

bool is_null(const json_view& value, std::string_view pointer) {
  const auto found = value.at(pointer);
  return found && found->kind() == json_kind::null;
}

void set_origin(parsed_webhook& read, std::optional<bool> in_fork, account owner) {
  read.facts.origin = head_origin::untold;
  if (in_fork) read.facts.origin = *in_fork ? head_origin::fork : head_origin::own;
  if (in_fork == true) read.facts.fork_owner = std::move(owner);
}

void set_role(parsed_webhook& read, bool starts_work, bool closes) {
  read.facts.tells_state = true;
  if (starts_work) read.facts.role = item_role::replaceable;
  if (closes) read.facts.role = item_role::closing;
  if (!closes && read.facts.head.empty()) read.facts.lacks = read.facts.lacks.value_or(needed_fact::head);
}

}  // namespace headway::http
