// What Headway writes to a forge: commit statuses, and comments on pull requests.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "http/forges/api_client.hpp"

namespace headway::http {

struct repository_ref {
  std::string name;  ///< It may have been renamed since, and another may have this name.
  std::string id;    ///< Empty if it is not known.

  friend bool operator==(const repository_ref&, const repository_ref&) = default;
};

/// Only `success` lets a merge through. `waiting` is for a person, and `unchecked` has had no verdict.
enum class check_state { queued, running, waiting, success, failure, unchecked };

struct commit_check {
  std::string head;
  std::string branch;
  std::string name;
  check_state state = check_state::queued;
  std::string description;
  std::string url;  ///< May be empty.

  friend bool operator==(const commit_check&, const commit_check&) = default;
};

struct pull_ref {
  repository_ref repository;
  std::int64_t number = 0;
};

struct forge_comment {
  std::int64_t id = 0;
  std::string author;
  std::string text;
};

/// What is peculiar to a forge's page, and needs no call.
struct page_rules {
  std::size_t max_comment = 0;  ///< In characters.
  /// The text, with whatever the forge would act on made harmless. It leaves what it has made as it is.
  std::string (*defuse)(std::string text) = nullptr;
  // What credentials need, in the words of the forge's settings.
  std::string_view for_statuses;
  std::string_view for_comments;
};

/// Under the conditions of `forge_api`. No write follows a redirect, or is sent twice.
class forge_writer {
public:
  virtual ~forge_writer() = default;

  [[nodiscard]] virtual page_rules rules() const = 0;

  /// The repository as it is now. Where the credentials may not ask, as it was given.
  virtual task<api_result<repository_ref>> locate(repository_ref known, std::stop_token abandoned) = 0;
  virtual task<api_result<void>> set_status(repository_ref in, commit_check shown,
                                            std::stop_token abandoned) = 0;

  /// The author of the comments that are written.
  virtual task<api_result<std::string>> own_account(std::stop_token abandoned) = 0;
  /// The oldest first.
  virtual task<api_result<api_page<forge_comment>>> comments(pull_ref on, page_query asked) = 0;
  /// Edits the one with that id, or makes one.
  virtual task<api_result<forge_comment>> put_comment(pull_ref on, std::optional<std::int64_t> id,
                                                      std::string text, std::stop_token abandoned) = 0;
  virtual task<api_result<void>> delete_comment(pull_ref on, std::int64_t id, std::stop_token abandoned) = 0;
};

// For the forges' own parts.

struct api_call {
  std::string method = "GET";
  std::string target;
  std::optional<std::string> body;  ///< JSON, or empty. Exactly for a write.
  page_query asked;
  std::string repository;  ///< Whose credentials it needs. Empty for those of the account or the App itself.
};

/// Sends a call with the source's credentials.
class api_caller {
public:
  using sender = std::function<task<api_result<response>>(api_call)>;

  explicit api_caller(sender send) : send_{std::move(send)} {}

  [[nodiscard]] task<api_result<response>> page(std::string repository, std::string target,
                                                page_query asked) const;
  [[nodiscard]] task<api_result<response>> get(std::string repository, std::string target,
                                               std::stop_token abandoned) const;
  [[nodiscard]] task<api_result<response>> write(std::string repository, std::string method,
                                                 std::string target, std::string body,
                                                 std::stop_token abandoned) const;

private:
  sender send_;
};

/// The text or number at a pointer in a reply.
[[nodiscard]] api_result<std::string> field_in(const api_result<response>& reply, std::string_view pointer);
[[nodiscard]] api_result<void> success_of(const api_result<response>& reply);

/// A comment whose author's name is at the pointer, in a list or as a reply.
[[nodiscard]] std::optional<forge_comment> read_comment(std::string_view author, const json_view& row);
[[nodiscard]] api_result<forge_comment> comment_in(const api_result<response>& reply,
                                                   std::string_view author);
[[nodiscard]] std::string comment_body(const std::string& text);

}  // namespace headway::http
