// How a forge's API tells of new comments and of branches, and the webhooks that would have told of them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "http/forges/webhook.hpp"
#include "http/json/view.hpp"
#include "store/base/time.hpp"

namespace headway::http {

struct listed_comment {
  std::int64_t id = 0;
  std::optional<std::int64_t> number;  ///< Nothing unless a person wrote it on a pull request.
  time_point written;
  bool edited = false;
  std::string json;
};

struct listed_branch {
  std::string name;
  std::string head;
  std::string message;  ///< A list may leave out these two.
  std::string author;
};

struct forge_feed {
  /// The name is a plain path. The other paths follow this one.
  std::string (*repository_path)(const std::string& name) = nullptr;

  /// It lists at least those that were written since then.
  std::string (*comments_path)(time_point since) = nullptr;
  bool newest_first = true;
  std::optional<listed_comment> (*read_comment)(const json_view& row) = nullptr;
  /// `pull` is the payload of `pull_state::event`. The delivery's id is left to the caller.
  webhook (*comment_event)(const json_view& comment, const json_view& pull) = nullptr;

  std::string_view branches_path;
  std::string_view branches_query;
  bool escapes_slashes = false;  ///< In a branch's name.
  std::optional<listed_branch> (*read_branch)(const json_view& row) = nullptr;
  /// `repository` is the reply at its path.
  webhook (*push_event)(const json_view& repository, const listed_branch& now,
                        const std::string& before) = nullptr;
};

[[nodiscard]] const forge_feed& github_feed();
[[nodiscard]] const forge_feed& gitlab_feed();
[[nodiscard]] const forge_feed& gitea_feed();

}  // namespace headway::http
