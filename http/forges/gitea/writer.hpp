#pragma once

#include "http/forges/github/writer.hpp"

namespace headway::http {

class gitea_writer final : public github_writer {
public:
  using github_writer::github_writer;

  [[nodiscard]] page_rules rules() const override;
  task<api_result<void>> set_status(repository_ref in, commit_check shown,
                                    std::stop_token abandoned) override;
};

}  // namespace headway::http
