#include "http/forges/gitlab/api.hpp"

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>
#include <boost/json.hpp>
#include <fmt/format.h>

#include "http/base/crypto.hpp"
#include "http/forges/gitlab/writer.hpp"
#include "http/forges/payload_facts.hpp"
#include "http/wire/url.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

/// A group's or a project's name, where the API takes an id.
std::string as_gitlab_id(const std::string& name) {
  return boost::replace_all_copy(name, "/", "%2F");
}

api_result<std::string> requests_path(const std::string& repository) {
  if (!is_plain_path(repository, repository.size())) return unusable("that is no name of a project there");
  return "/projects/" + as_gitlab_id(repository) + "/merge_requests";
}

/// A project that was renamed answers under its old name too, so the name is taken from the answer.
std::string present_name(const std::string& asked_for, const json_view& request) {
  if (const auto full = request.string_at("/references/full")) return full->substr(0, full->rfind('!'));
  const std::string address = string_or_empty(request, "/web_url");
  const auto home = parse_url(address.substr(0, address.find("/-/")));
  const bool same =
      !home || !address.contains("/-/") || lower_case(home->path).ends_with('/' + lower_case(asked_for));
  return same ? asked_for : home->path.substr(1);
}

/// A hook describes a merge request in other words than the API. These are the fields that bots read.
std::string merge_request_event(const std::string& repository, const json_view& request,
                                const pull_state& state, const boost::json::object* fork) {
  namespace json = boost::json;
  const std::string url = string_or_empty(request, "/web_url");
  const std::string home = url.substr(0, url.find("/-/"));
  const json::object project{{"id", json::value_from(request.integer_at("/project_id").value_or(0))},
                             {"path_with_namespace", repository},
                             {"web_url", home},
                             {"git_http_url", home.empty() ? "" : home + ".git"}};
  json::object attributes{{"iid", state.number},
                          {"action", request.string_at("/state") == "merged" ? "merge" : "close"},
                          {"url", url},
                          {"draft", request.boolean_at("/draft") == true},
                          {"work_in_progress", request.boolean_at("/draft") == true},
                          {"last_commit", json::object{{"id", state.head}}},
                          {"target", project}};
  for (const std::string name :
       {"state", "title", "description", "source_branch", "target_branch", "created_at", "updated_at"})
    attributes[name] = string_or_empty(request, '/' + name);
  for (const std::string name : {"id", "source_project_id", "target_project_id"})
    if (const auto id = request.integer_at('/' + name)) attributes[name] = *id;
  if (is_null(request, "/source_project_id")) attributes["source_project_id"] = nullptr;
  if (request.integer_at("/source_project_id") == request.integer_at("/target_project_id"))
    attributes["source"] = project;
  if (fork) attributes["source"] = *fork;
  if (state.open) {
    attributes["action"] = "update";
    attributes["oldrev"] = fmt::format("{:040}", 0);
  }
  json::array labels;
  for (const std::string& title : strings_in(request, "/labels", ""))
    labels.emplace_back(json::object{{"title", title}});

  json::object event{{"object_kind", "merge_request"},
                     {"event_type", "merge_request"},
                     {"user", json::object{{"username", string_or_empty(request, "/author/username")}}},
                     {"project", project},
                     {"object_attributes", std::move(attributes)},
                     {"labels", std::move(labels)},
                     {"headway", json::object{{"synthesised", true}}}};
  if (!request.integer_at("/project_id")) event["project"].get_object().erase("id");
  return serialize(event);
}

/// `fork` is the project that it comes from, if that is another and is known.
std::optional<pull_state> read_request_state(const std::string& asked_for, const boost::json::object* fork,
                                             const json_view& request) {
  const std::string repository = present_name(asked_for, request);
  const std::string state = string_or_empty(request, "/state");
  const std::string updated = string_or_empty(request, "/updated_at");
  // It is `locked` while it is being merged, and that may still fail.
  pull_state read{request.integer_at("/iid").value_or(0), state == "opened" || state == "locked",
                  string_or_empty(request, "/sha"), parse_time(updated).transform(to_time_point)};
  if (read.head.empty() || (!read.open && state != "closed" && state != "merged")) return std::nullopt;
  if (read.number != 0 && read.updated)
    read.event = {"merge_request", made_up_delivery_id(repository, read, updated),
                  merge_request_event(repository, request, read, fork)};
  return read;
}

/// The log leaves out a large payload, and hides each text that looks like an email address.
api_result<webhook> with_logged_payload(webhook sent, const json_view& logged) {
  if (logged.boolean_at("/oversize") == true)
    return gone("GitLab has not kept its payload, which was too large");
  for (const char* fact : {"/ref", "/tag", "/object_attributes/ref", "/object_attributes/note",
                           "/object_attributes/source_branch", "/object_attributes/target_branch",
                           "/merge_request/source_branch", "/merge_request/target_branch"})
    if (logged.string_at(fact) == "[REDACTED]")
      return gone(fmt::format("GitLab's log hides its {}, which looks like an email address", fact));
  sent.payload = logged.text();
  return sent;
}

std::optional<delivery_attempt> read_gitlab_attempt(const std::string& hook, const json_view& row) {
  const header_list headers = headers_in(row, "/request_headers", "");
  delivery_attempt read{.delivery_id = optional_header(headers, "Idempotency-Key"),
                        .number = name_at(row, "/id"),
                        .at = row.string_at("/created_at").and_then(parse_time).transform(to_time_point),
                        .succeeded = name_at(row, "/response_status").starts_with('2')};
  if (read.number.empty()) return std::nullopt;
  if (read.delivery_id.empty()) read.delivery_id = uuid_of(hook + ' ' + read.number);
  if (const auto payload = row.at("/request_data");
      !read.succeeded && payload && payload->kind() == json_kind::object)
    read.sent = with_logged_payload({optional_header(headers, "X-Gitlab-Event"), read.delivery_id}, *payload);
  return read;
}

class gitlab_api final : public forge_api {
public:
  gitlab_api(const boost::asio::any_io_executor& executor, const api_settings& settings)
      : calls_{executor, settings}, token_{settings.token}, site_{site_of(settings.url, "/api/v4")} {}

  task<api_result<names>> repositories(std::string owner, std::stop_token abandoned) override {
    const std::string rest =
        "/projects?archived=false&with_merge_requests_enabled=true&simple=true&per_page=100";
    const std::string id = as_gitlab_id(owner);
    return list_names({.targets = owner.empty() ? names{rest + "&membership=true"}
                                                : names{"/groups/" + id + rest +
                                                            "&include_subgroups=true&with_shared=false",
                                                        "/users/" + id + rest},
                       .name = "/path_with_namespace",
                       .get = std::bind_front(&gitlab_api::get, this),
                       .abandoned = std::move(abandoned)});
  }

  task<api_result<api_page<pull_state>>> pulls(std::string repository, page_query asked) override {
    const auto path = requests_path(repository);
    if (!path) co_return std::unexpected{path.error()};
    const auto reply =
        co_await get(*path + "?state=all&order_by=updated_at&sort=desc&per_page=100", std::move(asked));
    co_return page_of<pull_state>(reply, std::bind_front(read_request_state, repository, nullptr));
  }

  task<api_result<pull_state>> pull(std::string repository, std::int64_t number,
                                    std::stop_token abandoned) override {
    const auto path = requests_path(repository);
    if (!path) co_return std::unexpected{path.error()};
    const page_query asked{.abandoned = std::move(abandoned)};
    const auto reply = co_await get(fmt::format("{}/{}", *path, number), asked);
    const api_result<boost::json::object> fork = co_await fork_in(reply, asked);
    if (!fork && fork.error().cause != api_error::unusable) co_return std::unexpected{fork.error()};
    co_return pull_in(reply, std::bind_front(read_request_state, repository, fork ? &*fork : nullptr));
  }

  task<api_result<git_login>> git_access(std::string, std::stop_token) override {
    git_login login{site_, "oauth2", token_.secret};
    co_return login;
  }

  task<api_result<bool>> may_push(std::string repository, account who, std::stop_token abandoned) override {
    constexpr std::int64_t developer = 30;
    // A name with a slash is a group's.
    if (!requests_path(repository) || !is_plain_path(who.name, 0)) co_return unknown_there(who);
    const page_query asked{.abandoned = std::move(abandoned)};
    if (who.id == 0) {
      const auto users = page_of<std::int64_t>(co_await get("/users?username=" + who.name, asked),
                                               [](const json_view& user) { return user.integer_at("/id"); });
      if (!users) co_return std::unexpected{users.error()};
      if (users->rows.empty()) co_return unknown_there(who);
      who.id = users->rows.front();
    }
    const auto reply =
        co_await get(fmt::format("/projects/{}/members/all/{}", as_gitlab_id(repository), who.id), asked);
    if (!reply) co_return std::unexpected{reply.error()};
    const auto member = json_view::parse(reply->body);
    const auto level = member ? member->integer_at("/access_level") : std::nullopt;
    if (!level) co_return unusable("the reply has no access level");
    co_return *level >= developer;
  }

  task<api_result<api_page<delivery_attempt>>> attempts(std::string hook, page_query asked) override {
    const auto reply = co_await get(hook + "/events?per_page=20", std::move(asked));
    co_return page_of<delivery_attempt>(reply, std::bind_front(read_gitlab_attempt, hook));
  }

  forge_writer& writer() override { return *writer_; }
  api_caller calls() override { return api_caller{std::bind_front(&gitlab_api::send, this)}; }

private:
  task<api_result<response>> send(api_call call) {
    if (!call.body) return get(std::move(call.target), std::move(call.asked));
    return calls_.call(std::move(call.method), std::move(call.target), token_, std::move(call.asked),
                       std::move(call.body));
  }

  /// A bot needs to know where to clone from. It is `unusable` if the request is from no fork, or that is
  /// hidden.
  task<api_result<boost::json::object>> fork_in(const api_result<response>& reply, page_query asked) {
    const auto request = json_view::parse(reply ? std::string_view{reply->body} : "");
    const auto id = request ? request->integer_at("/source_project_id") : std::nullopt;
    if (!id || id == request->integer_at("/target_project_id")) co_return unusable("there is no fork");
    const auto found = co_await get(fmt::format("/projects/{}", *id), std::move(asked));
    if (!found) co_return std::unexpected{found.error()};
    const auto project = json_view::parse(found->body);
    if (!project) co_return unusable("the reply is no project");
    boost::json::object fork;
    fork["path_with_namespace"] = string_or_empty(*project, "/path_with_namespace");
    fork["git_http_url"] = string_or_empty(*project, "/http_url_to_repo");
    co_return fork;
  }

  /// GitLab names the next page in two ways, of which a reply may have either.
  task<api_result<response>> get(std::string target, page_query asked) {
    api_result<response> reply = co_await calls_.call("GET", target, token_, std::move(asked));
    if (const auto page = reply ? whole_number(optional_header(reply->headers, "X-Next-Page")) : std::nullopt)
      reply->headers.emplace_back("Link", fmt::format(R"(<{}&page={}>; rel="next")", target, *page));
    co_return reply;
  }

  api_client calls_;
  api_token token_;
  std::string site_;
  std::unique_ptr<forge_writer> writer_ = make_gitlab_writer(calls());
};

}  // namespace

std::unique_ptr<forge_api> connect_to_gitlab(boost::asio::any_io_executor executor, api_settings settings) {
  return std::make_unique<gitlab_api>(executor, settings);
}

}  // namespace headway::http
