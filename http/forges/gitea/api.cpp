#include "http/forges/gitea/api.hpp"

#include <fmt/format.h>

#include "http/forges/gitea/writer.hpp"
#include "http/forges/github/pulls.hpp"
#include "http/wire/url.hpp"

namespace headway::http {
namespace {

std::optional<pull_state> read_gitea_pull_state(const json_view& pull) {
  return read_github_pull_state(pull, {"pull_request_sync", "synchronized"});
}

class gitea_api final : public forge_api {
public:
  gitea_api(const boost::asio::any_io_executor& executor, const api_settings& settings)
      : calls_{executor, settings}, token_{settings.token}, site_{site_of(settings.url, "/api/v1")} {}

  task<api_result<names>> repositories(std::string owner, std::stop_token abandoned) override {
    return list_names({.targets = owner.empty() ? names{"/user/repos?limit=50"}
                                                : names{"/orgs/" + owner + "/repos?limit=50",
                                                        "/users/" + owner + "/repos?limit=50"},
                       .name = "/full_name",
                       .get = std::bind_front(&gitea_api::get, this),
                       .abandoned = std::move(abandoned)});
  }

  task<api_result<api_page<pull_state>>> pulls(std::string repository, page_query asked) override {
    const auto path = pulls_path(repository);
    if (!path) co_return std::unexpected{path.error()};
    const auto reply = co_await get(*path + "?state=all&sort=recentupdate&limit=50", std::move(asked));
    co_return page_of<pull_state>(reply, read_gitea_pull_state);
  }

  task<api_result<pull_state>> pull(std::string repository, std::int64_t number,
                                    std::stop_token abandoned) override {
    const auto path = pulls_path(repository);
    if (!path) co_return std::unexpected{path.error()};
    const page_query asked{.abandoned = std::move(abandoned)};
    const auto reply = co_await get(fmt::format("{}/{}", *path, number), asked);
    co_return pull_in(reply, read_gitea_pull_state);
  }

  task<api_result<git_login>> git_access(std::string, std::stop_token) override {
    git_login login{site_, "headway", token_.secret};
    co_return login;
  }

  task<api_result<bool>> may_push(std::string repository, account who, std::stop_token abandoned) override {
    const auto path = permission_path(repository, who);
    if (!path) co_return std::unexpected{path.error()};
    const page_query asked{.abandoned = std::move(abandoned)};
    co_return permits_pushing(co_await get(*path, asked));
  }

  forge_writer& writer() override { return writer_; }
  api_caller calls() override { return api_caller{std::bind_front(&gitea_api::send, this)}; }

private:
  task<api_result<response>> send(api_call call) {
    return calls_.call(std::move(call.method), std::move(call.target), token_, std::move(call.asked),
                       std::move(call.body));
  }

  task<api_result<response>> get(std::string target, page_query asked) {
    return calls_.call("GET", std::move(target), token_, std::move(asked));
  }

  api_client calls_;
  api_token token_;
  std::string site_;
  gitea_writer writer_{calls()};
};

}  // namespace

std::unique_ptr<forge_api> connect_to_gitea(boost::asio::any_io_executor executor, api_settings settings) {
  if (const auto given = parse_url(settings.url); given && given->path == "/")
    settings.url = given->origin() + "/api/v1";
  return std::make_unique<gitea_api>(executor, settings);
}

}  // namespace headway::http
