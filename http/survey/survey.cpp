#include "http/survey/survey.hpp"

#include <boost/asio/this_coro.hpp>
#include <fmt/format.h>

#include "http/forges/forge_api.hpp"
#include "http/forges/forge_feed.hpp"
#include "http/forges/forge_guide.hpp"
#include "http/webhooks/receive.hpp"

namespace headway::http {
namespace {

constexpr std::string_view unacceptable_body = "[]";

class surveyor {
public:
  surveyor(found_repository repository, forge_api& forge)
      : at_{std::move(repository)},
        guide_{*at_.forge->api->guide},
        forge_{forge},
        calls_{forge.calls()},
        path_{at_.forge->api->feed->repository_path(at_.name)} {}

  task<survey> run() {
    const api_result<response> described = co_await calls_.get(at_.name, path_, {});
    if (!described) {
      found_.faults.push_back(why_unread(described.error()));
      co_return found_;
    }
    if (field_in(described, "/archived") == "true")
      found_.faults.push_back(at_.name + " is archived, and takes no status or comment; unarchive it");

    const api_result<std::string> account = co_await forge_.writer().own_account({});
    if (!account) judge(account.error(), "ask whose it is", guide_.for_account);
    found_.account = account.value_or("");
    const api_result<response> code =
        co_await calls_.get(at_.name, path_ + std::string{guide_.commits_path}, {});
    if (!code) judge(code.error(), "read the code", guide_.for_code);
    co_await count_pulls();
    if (field_in(described, "/archived") != "true")
      co_await try_writes(field_in(described, "/permissions/push"));

    // Gitea tells anybody about themselves, so this is about somebody else.
    const headway::account other{found_.account + "-2"};
    const api_result<bool> told = co_await forge_.may_push(at_.name, other, {});
    found_.tells_writers = told || told.error().status != 403;
    co_return found_;
  }

private:
  [[nodiscard]] std::string token_page() const { return at_.pages + std::string{guide_.token_page}; }

  [[nodiscard]] std::string why_unread(const api_error& why) const {
    if (why.status == 401)
      return fmt::format("{} does not accept the token; make one at {}, with {}", at_.pages, token_page(),
                         guide_.for_everything);
    if (why.status == 403)
      return fmt::format("the token may not read {}; make one at {}, with {}", at_.name, token_page(),
                         guide_.for_everything);
    if (why.status == 404)
      return fmt::format(
          "{} has no repository {} that the token may see; check the name, or give the token access to it",
          at_.pages, at_.name);
    return fmt::format("cannot read {}: {}; try again later", at_.name, why.detail);
  }

  /// Any other refusal is about what was asked for, and so comes after the permission has been found.
  void judge(const api_error& why, std::string_view doing, std::string_view needs) {
    if (why.status == 401 || why.status == 403)
      found_.faults.push_back(
          fmt::format("the token may not {}; it needs {} ({})", doing, needs, token_page()));
    else if (why.cause == api_error::away || why.cause == api_error::limited)
      found_.faults.push_back(
          fmt::format("cannot find out whether the token may {}: {}; try again later", doing, why.detail));
  }

  task<> count_pulls() {
    constexpr int most_pages = 100;
    page_query asked;
    for (int pages = 0; pages < most_pages; ++pages) {
      const api_result<api_page<pull_state>> page = co_await forge_.pulls(at_.name, asked);
      if (!page && page.error().status == 404)
        found_.faults.push_back(
            at_.name + " is empty, or has pull requests switched off; push to it, or switch them on");
      if (!page) judge(page.error(), "read pull requests", guide_.for_pulls);
      if (!page || !count(*page) || page->next.empty()) break;
      asked.query = page->next;
    }
  }

  /// False once it has reached those that polling leaves alone.
  bool count(const api_page<pull_state>& page) {
    const time_point oldest = wall_time() - reconciler_settings{}.lookback;
    const source reader{.provider = std::string{at_.forge->name}};
    bool recent = true;
    for (const pull_state& pull : page.rows) {
      any_number_ = pull.number;
      if (pull.updated < oldest) recent = false;
      if (!recent || !pull.open || !pull.event) continue;
      ++found_.open;
      const webhook& told = *pull.event;
      const auto read = read_facts(reader, at_.forge->label(told.event, told.delivery_id),
                                   json_view::parse(told.payload).value());
      if (read && read->facts.origin == head_origin::fork) ++found_.from_forks;
    }
    return recent;
  }

  task<> try_writes(api_result<std::string> pushes) {
    if (!pushes && !found_.account.empty()) {
      const account self{found_.account};
      const api_result<bool> said = co_await forge_.may_push(at_.name, self, {});
      if (said ? !*said : said.error().status == 404) pushes = "false";
    }
    const page_rules needs = forge_.writer().rules();
    if (pushes == "false")
      found_.faults.push_back(fmt::format(
          "the token's account may not push to {}, and so cannot set commit statuses; give it write access",
          at_.name));
    else
      co_await try_write(fmt::format("/statuses/{:040}", 0), "set commit statuses", needs.for_statuses);
    co_await try_write(guide_.comments_path(any_number_), "write comments", needs.for_comments);
  }

  task<> try_write(std::string path, std::string_view doing, std::string_view needs) {
    const api_result<response> reply =
        co_await calls_.write(at_.name, "POST", path_ + path, std::string{unacceptable_body}, {});
    if (!reply) judge(reply.error(), doing, needs);
  }

  found_repository at_;
  const forge_guide& guide_;
  forge_api& forge_;
  api_caller calls_;
  std::string path_;
  std::int64_t any_number_ = 0;  ///< Of a pull request, if there is one.
  survey found_;
};

}  // namespace

task<survey> survey_of(found_repository repository, api_settings access) {
  const auto executor = co_await boost::asio::this_coro::executor;
  const std::unique_ptr<forge_api> forge = repository.forge->api->connect(executor, std::move(access));
  surveyor asking{std::move(repository), *forge};
  co_return co_await asking.run();
}

}  // namespace headway::http
