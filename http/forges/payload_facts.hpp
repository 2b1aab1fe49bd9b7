// What the forges' payloads have in common.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "http/forges/provider.hpp"

namespace headway::http {

/// The header's value, as UTF-8, or the refusal for its being missing or empty.
[[nodiscard]] result<std::string> required_header(const header_list& headers, std::string_view name);
/// Empty if it is missing.
[[nodiscard]] std::string optional_header(const header_list& headers, std::string_view name);

/// How the forges write a commit that does not exist.
inline constexpr const char* no_commit = "0";

using pointer_list = std::initializer_list<std::string_view>;

[[nodiscard]] std::string string_or_empty(const json_view& value, std::string_view pointer);
/// The first of them that has a string which is not empty.
[[nodiscard]] std::string first_string(const json_view& value, pointer_list pointers);
/// `OWNER/NAME`, or nothing unless both are there.
[[nodiscard]] std::string joined_name(const json_view& value, std::string_view owner, std::string_view name);
/// A string, or a number as it was written, since ids are often numbers.
[[nodiscard]] std::string name_at(const json_view& value, std::string_view pointer);
/// A whole number, also if it is written as `"7"` or `7.0`.
[[nodiscard]] std::optional<std::int64_t> number_at(const json_view& value, std::string_view pointer);
[[nodiscard]] std::optional<item_version> time_at(const json_view& value, std::string_view pointer);

/// That field of each element of an array.
[[nodiscard]] std::vector<std::string> strings_in(const json_view& value, std::string_view array,
                                                  std::string_view field);
/// The members of an object whose names begin so, in any letter case.
[[nodiscard]] header_list headers_in(const json_view& value, std::string_view object,
                                     std::string_view prefix);
/// The message of the commit with that id, among the push's `commits`.
[[nodiscard]] std::string message_of(const json_view& push, std::string_view commit);

/// Takes the version from the first of them that is given, and notes if that is no time.
void read_time(parsed_webhook& read, const json_view& value, pointer_list pointers);

// Each of these says what a webhook is about, in the repository that its facts name.

/// A pull request, or an issue on a forge that numbers the two together.
void about_number(parsed_webhook& read, std::optional<std::int64_t> number);
void about_issue(parsed_webhook& read, std::optional<std::int64_t> number);
/// A push or a deletion. A commit that does not exist is zeros, and one that is not given is empty.
void about_ref(parsed_webhook& read, std::string ref, std::string before, std::string after);
struct ref_change {
  std::string ref;
  std::string before;
  std::string after;
};
/// A push of several refs is that of its first branch. One of several tags stands alone.
void about_refs(parsed_webhook& read, std::vector<ref_change> changes);
/// A check, a job, a pipeline or a merge group.
void about_run(parsed_webhook& read, std::string_view id, run_stage stage);

/// Whether two ids are those of different repositories. Nothing unless both are given.
[[nodiscard]] std::optional<bool> differ(const std::string& head_id, const std::string& base_id);
/// Whether there is a `null`, which is what the forges give for a fork that has been deleted.
[[nodiscard]] bool is_null(const json_view& value, std::string_view pointer);
/// For whatever is about a pull request: whether its head is in a fork, if the payload tells, and whose that
/// is.
void set_origin(parsed_webhook& read, std::optional<bool> in_fork, account owner = {});

/// Gives an event of a pull request the role that it has by default, and notes if it needs a head.
void set_role(parsed_webhook& read, bool starts_work, bool closes);

}  // namespace headway::http
