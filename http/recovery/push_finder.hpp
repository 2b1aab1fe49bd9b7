#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "http/recovery/poll_context.hpp"

namespace headway::http {

/// Finds the pushes to those branches of one repository that its jobs run for. Where the branches are is
/// stored. At its first look, and at the first after their patterns have changed, a branch is only noted.
class push_finder {
public:
  task<api_result<void>> look(poll_context& at);

private:
  using heads = std::map<std::string, std::string>;  ///< By branch.

  struct known_page {
    std::string etag;
    std::string next;
    std::vector<listed_branch> rows;
  };

  task<api_result<void>> load(poll_context& at);
  task<api_result<void>> describe(poll_context& at);
  [[nodiscard]] std::set<std::string> wanted_by(const poll_context& at) const;
  task<api_result<heads>> list(poll_context& at, std::set<std::string> wanted);
  task<api_result<known_page>> read(poll_context& at, std::string branch, std::string query);
  /// False if it is left for the next look.
  task<api_result<bool>> offer(poll_context& at, std::string branch, std::string head);

  std::string note_name_;              ///< It has the repository's id, so that no push is missed at a rename.
  std::optional<std::string> stored_;  ///< Nothing until it has been loaded.
  std::set<std::string> wanted_;       ///< The patterns under which `heads_` were noted.
  heads heads_;
  std::set<std::string> awaited_;  ///< The branches whose webhooks have had a pass in which to arrive.

  std::string repository_;  ///< As the API describes it.
  std::string repository_etag_;
  std::string default_branch_;
  time_point described_at_;
  time_point forge_time_;
  std::map<std::string, known_page> pages_;  ///< By branch, or for a page of the list by its query.
};

}  // namespace headway::http
