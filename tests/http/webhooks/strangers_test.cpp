// What each forge's payloads say of forks and of who may write.
#include <catch2/catch.hpp>

#include "tests/http/webhooks/delivering.hpp"

namespace headway::http {
namespace {

/// A public repository of acme's, as every forge spells it.
item_facts facts_in(const source& from, std::string event, std::string_view members) {
  return accepted(
             from, std::move(event),
             fmt::format(
                 R"({{{},"project":{{"id":4,"path_with_namespace":"acme/app","visibility_level":20}},)"
                 R"("repository":{{"id":4,"uuid":"u","full_name":"acme/app","private":false,"is_private":false}}}})",
                 members))
      .facts;
}

std::string account_text(const account& who) {
  return who.name + (who.writer ? " (writer)" : "");
}

using payload_case = std::tuple<std::string, std::string, std::string, std::string>;

TEST_CASE("each forge shows a fork, and whose it is") {
  const std::string data_center =
      R"("pullRequest":{"toRef":{"repository":{"id":4,"project":{"key":"ACME"}}},"fromRef":)";
  const std::string azure = R"("eventType":"git.pullrequest.created","resource":{"pullRequestId":7)";
  const std::vector<payload_case> cases{
      {"github", "pull_request", R"("pull_request":{"head":{"repo":{"id":4}}})", "own "},
      {"github", "pull_request", R"("pull_request":{"head":{}})", "own "},
      {"github", "pull_request", R"("pull_request":{"head":{"repo":null}})", "fork "},
      {"github", "pull_request", R"("pull_request":{"head":{"repo":{"id":5,"full_name":"guest/app"}}})",
       "fork guest"},
      {"github", "pull_request", R"("pull_request":{"head":{"repo":{"id":5,"full_name":"Acme/copy"}}})",
       "fork Acme (writer)"},
      {"github", "pull_request",
       R"("pull_request":{"author_association":"MEMBER","user":{"login":"mate"},"head":{"repo":{"id":5,"full_name":"mate/app"}}})",
       "fork mate (writer)"},
      {"github", "pull_request",
       R"("pull_request":{"author_association":"MEMBER","user":{"login":"mate"},"head":{"repo":{"id":5,"full_name":"guest/app"}}})",
       "fork guest"},
      {"github", "workflow_run", R"("workflow_run":{"head_repository":{"id":5,"full_name":"guest/app"}})",
       "fork guest"},
      {"github", "check_suite", R"("check_suite":{"head_branch":null,"pull_requests":[]})", "fork "},
      {"github", "issue_comment", R"("issue":{"number":7,"pull_request":{}},"comment":{})", "untold "},
      {"github", "issue_comment", R"("issue":{"number":7},"comment":{})", "none "},
      {"gitea", "pull_request", R"("pull_request":{"head":{"repo_id":-1},"base":{"repo_id":4}})", "fork "},
      {"gitea", "pull_request",
       R"("pull_request":{"user":{"login":"guest"},"head":{"label":"","ref":"refs/pull/7/head","repo":{"id":4}}})",
       "fork guest"},
      {"gitea", "pull_request",
       R"("pull_request":{"state":"closed","head":{"label":"deleted","ref":"refs/pull/7/head","repo":{"id":4}}})",
       "own "},
      {"gitlab", "merge_request", R"("object_attributes":{"source_project_id":4,"target_project_id":4})",
       "own "},
      {"gitlab", "merge_request", R"("object_attributes":{"source_project_id":null,"target_project_id":4})",
       "fork "},
      {"gitlab", "note",
       R"("object_attributes":{},"merge_request":{"iid":7,"source_project_id":5,"source":{"path_with_namespace":"acme/play/app"}})",
       "fork acme/play"},
      {"bitbucket", "pullrequest.created", R"("pullrequest":{"source":{"repository":{"uuid":"u"}}})", "own "},
      {"bitbucket", "pullrequest.created",
       R"("pullrequest":{"source":{"repository":{"uuid":"v","full_name":"guest/app"}}})",
       "fork workspace:guest"},
      {"bitbucket-dc", "pr.opened", data_center + R"({"repository":{"id":4}}})", "own "},
      {"bitbucket-dc", "pr.opened", data_center + R"({"repository":{"id":5,"project":{"key":"~GUEST"}}}})",
       "fork GUEST"},
      {"azure-devops", "", azure + "}", "own "},
      {"azure-devops", "", azure + R"(,"forkSource":{"repository":{"project":{"name":"Guests"}}}})",
       "fork project:Guests"}};
  for (const auto& [provider, event, members, expected] : cases) {
    CAPTURE(provider, members);
    const item_facts facts = facts_in(source_of(provider), event, members);
    CHECK(fmt::format("{} {}", name_of(facts.origin), account_text(facts.fork_owner)) == expected);
  }
}

TEST_CASE("each forge names who wrote a comment or a review, and says that the repository is public") {
  const std::vector<payload_case> cases{
      {"github", "issue_comment", R"("sender":{"login":"acme"},"comment":{"user":{"login":"guest"}})",
       "guest"},
      {"github", "pull_request_review", R"("review":{"user":{"login":"Friend"}})", "Friend (writer)"},
      {"gitea", "pull_request_approved", R"("sender":{"login":"acme"},"review":{})", "acme (writer)"},
      {"gitlab", "note", R"("user":{"username":"guest"},"object_attributes":{})", "guest"},
      {"gitlab", "merge_request", R"("user":{"username":"guest"},"object_attributes":{"action":"approval"})",
       "guest"},
      {"bitbucket", "pullrequest.comment_created",
       R"("actor":{"nickname":"friend","account_id":"1:a"},"comment":{})", "1:a"},
      {"bitbucket-dc", "pr.comment.added",
       R"("actor":{"name":"guest"},"comment":{},"pullRequest":{"toRef":{"repository":{"public":true}}})",
       "guest"},
      {"azure-devops", "",
       R"("eventType":"ms.vss-code.git-pullrequest-comment-event","resource":{"comment":{"author":{"uniqueName":"guest"}},)"
       R"("pullRequest":{"repository":{"project":{"visibility":"public"}}}})",
       "guest"}};
  for (const auto& [provider, event, members, expected] : cases) {
    CAPTURE(provider, members);
    source from = source_of(provider);
    from.trusted = {"friend"};
    const item_facts facts = facts_in(from, event, members);
    CHECK(account_text(facts.commenter.value()) == expected);
    CHECK(facts.is_public);
  }
}

TEST_CASE("GitHub's association counts only where there is no API to ask") {
  const auto [association, member] =
      GENERATE(table<std::string, bool>({{"COLLABORATOR", true}, {"MEMBER", true}, {"CONTRIBUTOR", false}}));
  const std::string comment =
      fmt::format(R"("comment":{{"user":{{"login":"mate"}},"author_association":"{}"}})", association);
  source from = source_of("github");
  CHECK(facts_in(from, "issue_comment", comment).commenter->writer == member);
  from.api.emplace();
  CHECK(!facts_in(from, "issue_comment", comment).commenter->writer);
}

}  // namespace
}  // namespace headway::http
