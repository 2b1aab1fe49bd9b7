#pragma once

#include <map>
#include <mutex>

#include "http/forges/api_client.hpp"

namespace headway::http {

/// The token for each path of the API: the source's own, or those of an App. Safe on any thread.
class github_credentials {
public:
  /// The client must outlive this.
  github_credentials(api_settings settings, api_client& calls)
      : settings_{std::move(settings)}, calls_{calls} {}

  [[nodiscard]] bool is_app() const { return settings_.token.empty(); }

  /// For `/app`, or else for `/repos/OWNER/NAME`, `/orgs/OWNER` or `/users/OWNER`. An App has a token for
  /// each owner, and mints one at a time. With `moved`, the owner's is not taken, since a repository that has
  /// been transferred is another installation's.
  [[nodiscard]] task<api_result<api_token>> token_for(std::string subject, std::stop_token abandoned,
                                                      bool moved = false);
  /// Has a token that was refused minted anew.
  void forget(const std::string& secret);

private:
  struct minted {
    api_result<api_token> outcome;
    time_point good_until;
    std::string owner;  ///< Of the installation.
  };

  task<minted> mint(std::string subject, std::stop_token abandoned);

  api_settings settings_;
  api_client& calls_;
  std::mutex mutex_;                         ///< Guards the two below.
  std::map<std::string, minted> known_;      ///< By owner, or for what may have moved by its subject.
  std::optional<std::stop_source> minting_;  ///< Stopped when that is over.
};

}  // namespace headway::http
