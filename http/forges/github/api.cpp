#include "http/forges/github/api.hpp"

#include <fmt/format.h>

#include "http/forges/github/credentials.hpp"
#include "http/forges/github/pulls.hpp"
#include "http/forges/github/writer.hpp"
#include "http/forges/payload_facts.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

constexpr push_naming github_push{"pull_request", "synchronize"};

std::optional<delivery_attempt> read_github_attempt(const json_view& row) {
  delivery_attempt read{.delivery_id = string_or_empty(row, "/guid"),
                        .number = name_at(row, "/id"),
                        .at = row.string_at("/delivered_at").and_then(parse_time).transform(to_time_point),
                        .succeeded = row.integer_at("/status_code").value_or(0) / 100 == 2,
                        .first = row.boolean_at("/redelivery") == false};
  if (read.delivery_id.empty() || !is_plain_path(read.number, 0)) return std::nullopt;
  return read;
}

/// Whose token a hook's deliveries need.
std::string subject_of_hook(const std::string& hook) {
  return hook.substr(0, hook.rfind("/hook"));
}

/// An Enterprise Server has no such limit unless it is given one, and then says so.
std::optional<std::size_t> writes_a_minute(const api_settings& settings) {
  return settings.url.starts_with("https://api.github.com") ? std::optional<std::size_t>{80} : std::nullopt;
}

/// Only GitHub's own clouds have their API on a host of its own.
std::string github_site(const std::string& api_url) {
  constexpr std::string_view own_host = "https://api.";
  const std::string site = site_of(api_url, "/api/v3");
  const bool in_cloud =
      site.starts_with(own_host) && (site == "https://api.github.com" || site.ends_with(".ghe.com"));
  return in_cloud ? "https://" + site.substr(own_host.size()) : site;
}

class github_api final : public forge_api {
public:
  github_api(const boost::asio::any_io_executor& executor, const api_settings& settings)
      : calls_{executor, settings, {{"Accept", "application/vnd.github+json"}}, writes_a_minute(settings)},
        credentials_{settings, calls_},
        site_{github_site(settings.url)} {}

  task<api_result<names>> repositories(std::string owner, std::stop_token abandoned) override {
    name_listing listing{.name = "/full_name", .abandoned = abandoned, .known = &listed_, .owner = owner};
    listing.get = std::bind_front(&github_api::get, this, "/users/" + owner);
    const std::string of_user = "/users/" + owner + "/repos?per_page=100";
    if (credentials_.is_app()) {
      listing.targets = {"/installation/repositories?per_page=100"};
      listing.list = "/repositories";
    } else if (owner.empty()) {
      listing.targets = {"/user/repos?per_page=100"};
    } else {
      listing.targets = {"/orgs/" + owner + "/repos?per_page=100", of_user};
    }
    api_result<names> found = co_await list_names(listing);
    if (!found || !listed_.find(owner + of_user)) co_return found;

    // A user's own list has only the public ones. A token that is no user's may not ask for the rest.
    listing.targets = {"/user/repos?per_page=100&visibility=private"};
    const api_result<names> more = co_await list_names(std::move(listing));
    if (!more && more.error().cause != api_error::unusable) co_return more;
    for (const std::string& name : more.value_or(names{}))
      if (lower_case(name).starts_with(lower_case(owner) + '/')) found->push_back(name);
    co_return found;
  }

  task<api_result<names>> owners(std::stop_token abandoned) override {
    if (!credentials_.is_app()) return forge_api::owners(std::move(abandoned));
    return list_names({.targets = {"/app/installations?per_page=100"},
                       .name = "/account/login",
                       .get = std::bind_front(&github_api::get, this, std::string{"/app"}),
                       .abandoned = std::move(abandoned),
                       .known = &listed_});
  }

  bool limits_owners_apart() const override { return credentials_.is_app(); }

  task<api_result<api_page<pull_state>>> pulls(std::string repository, page_query asked) override {
    const auto path = pulls_path(repository);
    if (!path) co_return std::unexpected{path.error()};
    const auto reply =
        co_await get("/repos/" + repository, *path + "?state=all&sort=updated&direction=desc&per_page=100",
                     std::move(asked));
    co_return page_of<pull_state>(
        reply, [](const json_view& row) { return read_github_pull_state(row, github_push); });
  }

  task<api_result<pull_state>> pull(std::string repository, std::int64_t number,
                                    std::stop_token abandoned) override {
    const auto path = pulls_path(repository);
    if (!path) co_return std::unexpected{path.error()};
    const page_query asked{.abandoned = abandoned};
    const auto reply = co_await get("/repos/" + repository, fmt::format("{}/{}", *path, number), asked);
    if (!reply) co_return std::unexpected{reply.error()};
    const auto token = co_await credentials_.token_for("/repos/" + repository, abandoned);
    if (!token) co_return std::unexpected{token.error()};
    co_return pull_in(reply, [&](const json_view& found) {
      return read_github_pull_state(found, github_push, token->installation);
    });
  }

  task<api_result<git_login>> git_access(std::string repository, std::stop_token abandoned) override {
    const auto token = co_await credentials_.token_for("/repos/" + repository, std::move(abandoned));
    if (!token) co_return std::unexpected{token.error()};
    git_login login{site_, "x-access-token", token->secret};
    co_return login;
  }

  task<api_result<bool>> may_push(std::string repository, account who, std::stop_token abandoned) override {
    const auto path = permission_path(repository, who);
    if (!path) co_return std::unexpected{path.error()};
    const page_query asked{.abandoned = std::move(abandoned)};
    co_return permits_pushing(co_await get("/repos/" + repository, *path, asked));
  }

  task<api_result<api_page<delivery_attempt>>> attempts(std::string hook, page_query asked) override {
    const auto reply =
        co_await get(subject_of_hook(hook), hook + "/deliveries?per_page=100", std::move(asked));
    co_return page_of<delivery_attempt>(reply, read_github_attempt);
  }

  task<api_result<webhook>> sent_in(std::string hook, delivery_attempt attempt,
                                    std::stop_token abandoned) override {
    const page_query asked{.abandoned = std::move(abandoned)};
    const auto reply = co_await get(subject_of_hook(hook), hook + "/deliveries/" + attempt.number, asked);
    if (!reply) co_return std::unexpected{reply.error()};
    const auto whole = json_view::parse(reply->body);
    const auto payload = whole ? whole->at("/request/payload") : std::nullopt;
    if (!payload || payload->kind() != json_kind::object) co_return gone("GitHub has not kept its payload");
    co_return webhook{.event = string_or_empty(*whole, "/event"),
                      .delivery_id = attempt.delivery_id,
                      .payload = std::string{payload->text()},
                      .headers = headers_in(*whole, "/request/headers", "x-github-hook-")};
  }

  forge_writer& writer() override { return writer_; }
  api_caller calls() override { return api_caller{std::bind_front(&github_api::send, this)}; }

private:
  task<api_result<response>> get(std::string subject, std::string target, page_query asked) {
    return send_as(std::move(subject), {.target = std::move(target), .asked = std::move(asked)});
  }

  task<api_result<response>> send(api_call call) {
    std::string subject = call.repository.empty() ? "/app" : "/repos/" + call.repository;
    return send_as(std::move(subject), std::move(call));
  }

  task<api_result<response>> send_as(std::string subject, api_call call) {
    const page_query& asked = call.asked;
    const auto token = co_await credentials_.token_for(subject, asked.abandoned);
    if (!token) co_return std::unexpected{token.error()};
    api_result<response> reply = co_await calls_.call(call.method, call.target, *token, asked, call.body);
    const int refusal = reply ? 0 : reply.error().status;
    if (refusal == 401) credentials_.forget(token->secret);
    if (refusal != 404 || !subject.starts_with("/repos/")) co_return reply;

    const auto other = co_await credentials_.token_for(subject, asked.abandoned, /*moved=*/true);
    if (!other || other->installation == token->installation) co_return reply;
    co_return co_await calls_.call(call.method, call.target, *other, asked, call.body);
  }

  name_pages listed_;
  api_client calls_;
  github_credentials credentials_;
  std::string site_;
  github_writer writer_{calls(), credentials_.is_app()};
};

}  // namespace

std::unique_ptr<forge_api> connect_to_github(boost::asio::any_io_executor executor, api_settings settings) {
  return std::make_unique<github_api>(executor, settings);
}

}  // namespace headway::http
