#pragma once

#include "http/forges/forge_writer.hpp"

namespace headway::http {

/// Writes by GitHub's routes, which Gitea has too.
class github_writer : public forge_writer {
public:
  explicit github_writer(api_caller calls, bool as_app = false) : calls_{std::move(calls)}, as_app_{as_app} {}

  [[nodiscard]] page_rules rules() const override;
  task<api_result<repository_ref>> locate(repository_ref known, std::stop_token abandoned) override;
  task<api_result<void>> set_status(repository_ref in, commit_check shown,
                                    std::stop_token abandoned) override;
  task<api_result<std::string>> own_account(std::stop_token abandoned) override;
  task<api_result<api_page<forge_comment>>> comments(pull_ref on, page_query asked) override;
  task<api_result<forge_comment>> put_comment(pull_ref on, std::optional<std::int64_t> id, std::string text,
                                              std::stop_token abandoned) override;
  task<api_result<void>> delete_comment(pull_ref on, std::int64_t id, std::stop_token abandoned) override;

protected:
  [[nodiscard]] const api_caller& calls() const { return calls_; }

private:
  api_caller calls_;
  bool as_app_;
};

}  // namespace headway::http
