// What recovery needs to know of a forge.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "http/forges/api_client.hpp"
#include "http/forges/forge_writer.hpp"
#include "http/forges/webhook.hpp"
#include "store/model/facts.hpp"

namespace headway::http {

/// A pull request as it is now.
struct pull_state {
  std::int64_t number = 0;
  bool open = false;
  std::string head;
  std::optional<time_point> updated;
  std::optional<webhook> event;  ///< The push, or else the close, that would have told of it.
};

/// One try at sending a webhook.
struct delivery_attempt {
  std::string delivery_id;
  std::string number;  ///< The attempt's own, as its digits.
  std::optional<time_point> at;
  bool succeeded = false;
  bool first = false;  ///< It is known that there was none before it.
  api_result<webhook> sent = gone("the forge has not kept its payload");  ///< If the list has it.
};

/// How git fetches over HTTP.
struct git_login {
  std::string site;  ///< A repository is at `SITE/OWNER/NAME.git`.
  std::string user;
  std::string token;
};

/// A forge under one source's credentials. Any number of coroutines, on any threads, may call it at once. It
/// must outlive their calls.
class forge_api {
public:
  using names = std::vector<std::string>;

  virtual ~forge_api() = default;

  /// Those of an owner, or with no owner all that the credentials are for, that can have pull requests.
  virtual task<api_result<names>> repositories(std::string owner, std::stop_token abandoned) = 0;
  /// Those that `repositories` must be asked for, one by one, to have all. The empty name stands for all.
  virtual task<api_result<names>> owners(std::stop_token abandoned);
  /// Whether one owner's repositories can be asked about while another's are under a rate limit.
  [[nodiscard]] virtual bool limits_owners_apart() const { return false; }
  /// Open and closed ones, the most recently updated first.
  virtual task<api_result<api_page<pull_state>>> pulls(std::string repository, page_query asked) = 0;
  virtual task<api_result<pull_state>> pull(std::string repository, std::int64_t number,
                                            std::stop_token abandoned) = 0;

  /// Whether the account may push to the repository. A 404 is for one that the forge does not know there.
  virtual task<api_result<bool>> may_push(std::string repository, account who, std::stop_token abandoned) = 0;

  virtual task<api_result<git_login>> git_access(std::string repository, std::stop_token abandoned) = 0;

  /// It shares the credentials and the rate limits.
  [[nodiscard]] virtual forge_writer& writer() = 0;
  /// Likewise, for the paths of a `forge_feed` or a `forge_guide`.
  [[nodiscard]] virtual api_caller calls() = 0;

  // Only for a provider that has `hook_paths`.

  /// The latest first.
  virtual task<api_result<api_page<delivery_attempt>>> attempts(std::string hook, page_query asked);
  virtual task<api_result<webhook>> sent_in(std::string hook, delivery_attempt attempt,
                                            std::stop_token abandoned);
};

/// Whether the text is names with slashes between them, and so safe in a path. `slashes` is their greatest
/// number.
[[nodiscard]] bool is_plain_path(std::string_view text, std::size_t slashes);

// For the forges' own parts.

[[nodiscard]] inline std::unexpected<api_error> unknown_there(const account& who) {
  return std::unexpected{api_error{api_error::unusable, "there is no account " + who.name, 404}};
}

/// The address of an API, without a path such as `/api/v4` at its end.
[[nodiscard]] std::string site_of(std::string api_url, std::string_view api_path);

/// The pull request in a reply, as `read` sees it.
[[nodiscard]] api_result<pull_state> pull_in(
    const api_result<response>& reply,
    const std::function<std::optional<pull_state>(const json_view&)>& read);

/// Follows from the head and the time of the last update, so that no restart makes a second item of it.
[[nodiscard]] std::string made_up_delivery_id(std::string_view repository, const pull_state& of,
                                              std::string_view updated);

/// The pages of listings that were last read, so that one which has not changed costs a 304. Safe on any
/// thread.
class name_pages {
public:
  [[nodiscard]] std::optional<api_page<std::string>> find(const std::string& address) const;
  void keep(const std::string& address, api_page<std::string> page);

private:
  mutable std::mutex mutex_;
  std::map<std::string, api_page<std::string>> pages_;
};

struct name_listing {
  std::vector<std::string> targets;  ///< The first that is no 404 counts.
  std::string name;                  ///< A pointer into each row.
  std::string list;                  ///< A pointer to the rows.
  std::function<task<api_result<response>>(std::string target, page_query asked)> get;
  std::stop_token abandoned;
  name_pages* known = nullptr;
  std::string owner;  ///< Tells it from other listings in `known` that have the same targets.
};

/// The names on all pages, up to 10,000, but for those that can have no pull requests.
[[nodiscard]] task<api_result<forge_api::names>> list_names(name_listing listing);

}  // namespace headway::http
