// What a job's lane takes on GitHub and GitLab. tests/system/jobs has a live Gitea.
#include "http/shaping/job.hpp"
#include "tests/http/webhooks/delivering.hpp"

namespace headway::http {
namespace {

source feeding_a_job(const std::string& provider, std::set<occasion> on) {
  job_shaping job{.repositories = {{provider, {*pattern::literal("acme/*", true)}}},
                  .on = std::move(on),
                  .trigger = "/plan"};
  job.rule = {.name = "filter",
              .unless = {{fact::title, {*pattern::literal("Skip", false)}}},
              .sets = {.lock = *text_template::parse("state", true)}};
  source from = source_of(provider);
  from.ignore = {"issue_comment", "pull_request.closed"};  // For its other lanes.
  from.shaping = std::make_shared<shaping_book>(
      shaping_book{{from.lanes.front(), {.job = std::make_shared<job_shaping>(job)}}});
  return from;
}

std::string fate_in_job(const source& from, const std::string& event, const std::string& payload) {
  const delivery made = accepted(from, event, payload);
  if (made.ignored) return made.ignored_by;
  return fmt::format("{} {} {} {}", name_of(made.facts.role), made.facts.work_name(), made.facts.delivery_id,
                     made.facts.lock);
}

std::string comment_for_job(std::string_view action, std::string_view text, std::string_view pull = "{}") {
  return fmt::format(
      R"({{"action":"{}","repository":{{"full_name":"acme/app"}},"comment":{{"id":5,"body":"{}"}},)"
      R"("issue":{{"number":7,"title":"Skip","pull_request":{}}}}})",
      action, text, pull);
}

TEST_CASE("on GitHub a job takes new work, the close and new commands, and nothing else") {
  const source from = feeding_a_job("github", {occasion::pull_request});
  const auto of_pull = [&](std::string_view action, std::string_view more = "") {
    return fate_in_job(from, "pull_request", github_pull(action, more));
  };
  for (const char* action : {"opened", "reopened", "synchronize", "ready_for_review"})
    CHECK(of_pull(action) == "replaceable pull_request d1 state");
  CHECK(of_pull("labeled") == "the job's `on`");
  CHECK(of_pull("edited") == "the job's `on`");
  CHECK(of_pull("opened", R"("title":"Skip",)") == "the job's `when` or `unless`");
  CHECK(of_pull("closed", R"("title":"Skip",)") == "closing pull_request d1 ");

  CHECK(fate_in_job(from, "issue_comment", comment_for_job("created", R"(\n/plan a)")) ==
        "replaceable pull_request comment-5 state");
  CHECK(fate_in_job(from, "issue_comment", comment_for_job("created", "/ok a")) ==
        "plain issue_comment comment-5 ");
  for (const std::string& other :
       {comment_for_job("edited", "/plan"), comment_for_job("created", "/planet"),
        comment_for_job("created", "> /plan"), comment_for_job("created", "/plan", "null")})
    CHECK(fate_in_job(from, "issue_comment", other) == "the job's `trigger`");
}

TEST_CASE("a merge group is a job's work until it is destroyed") {
  const source from = feeding_a_job("github", {occasion::pull_request});
  const auto group = [&](std::string_view action) {
    return accepted(from, "merge_group",
                    fmt::format(R"({{"action":"{}","repository":{{"full_name":"acme/app"}},)"
                                R"("merge_group":{{"head_sha":"b","base_ref":"refs/heads/main"}}}})",
                                action));
  };
  CHECK(summary(group("checks_requested")) ==
        "replaceable github:acme/app@merge_group/b merge_group.checks_requested >b");
  CHECK(group("checks_requested").facts.base == "main");
  CHECK(summary(group("destroyed")) == "replaceable github:acme/app@merge_group/b merge_group.destroyed >b");
}

TEST_CASE("on GitLab a job takes the same, and pushes to the default branch") {
  const source from = feeding_a_job("gitlab", {occasion::pull_request, occasion::close, occasion::push});
  const auto fate = [&](const std::string& kind, std::string_view fields,
                        std::string_view project = "acme/sub/app") {
    return fate_in_job(
        from, kind,
        fmt::format(R"({{"project":{{"path_with_namespace":"{}","default_branch":"trunk"}},{}}})", project,
                    fields));
  };
  const auto request = [&](std::string_view action, std::string_view changes = "") {
    return fate(
        "merge_request",
        fmt::format(
            R"("object_attributes":{{"iid":7,"last_commit":{{"id":"b"}},"action":{}}},"changes":{{{}}})",
            action, changes));
  };
  const std::string runs = "replaceable merge_request d1 state";
  CHECK(request(R"("open")") == runs);
  CHECK(request(R"("update","oldrev":"a")") == runs);
  CHECK(request(R"("update")", R"("draft":{"previous":true})") == runs);
  CHECK(request(R"("update")", R"("target_branch":{"previous":"old"})") == runs);
  CHECK(request(R"("update")") == "the job's `on`");
  CHECK(request(R"("approved")") == "the job's `on`");
  CHECK(request(R"("merge")") == "closing merge_request d1 state");

  const auto note = [&](std::string_view action) {
    return fate(
        "note",
        fmt::format(
            R"("merge_request":{{"iid":7}},"object_attributes":{{"id":5,"note":"/plan","action":"{}"}})",
            action));
  };
  CHECK(note("create") == "replaceable merge_request comment-5 state");
  CHECK(note("update") == "the job's `trigger`");

  CHECK(fate("push", R"("ref":"refs/heads/trunk","after":"b")") == "replaceable push d1 state");
  CHECK(fate("push", R"("ref":"refs/heads/main","after":"b")") == "the job's `branches`");
  CHECK(fate("tag_push", R"("ref":"refs/tags/trunk","after":"b")") == "the job's `on`");
  CHECK(fate("push", R"("ref":"refs/heads/trunk","after":"b")", "other/app") == "the job's `repositories`");
}

}  // namespace
}  // namespace headway::http
