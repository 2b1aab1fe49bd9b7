// What check-config says of jobs.
#include <catch2/catch.hpp>

#include "tests/support/server.hpp"

namespace headway::test {
namespace {

const std::string source_with_api = "sources.gitea.api = { url = 'http://git.invalid', token = 't' }\n";
const std::string plan_job = "[jobs.plan]\nrun = 'true'\nrepositories = ['acme/*']\n";

run_result check_jobs(const std::string& toml) {
  const temp_folder folder;
  write_file(folder.path() / "headway.toml", toml);
  return run_headway({"check-config", "headway.toml"}, {.folder = folder.path()});
}

TEST_CASE("a wrong setting of a job is named with its line") {
  const auto [setting, complaint] = GENERATE(table<std::string, std::string>({
      {"on = ['pull-request']", "did you mean pull_request?"},
      {"branches = ['main']", R"(does nothing without "push" in on)"},
      {"paths = []", "is an empty list"},
      {"paths = ['!docs']", ":!docs/"},
      {"paths = ['src/../../a']", "from the repository's top"},
      {"comment = true", R"(must be text in quotes, or false)"},
      {"comment = 'outptu'", "did you mean output?"},
      {"trigger = 'atlantis plan'", "must be one word"},
      {"trigger = '/OK'", "cannot be /ok"},
      {"env = { HEADWAY_HEAD = 'a' }", "begins with HEADWAY_"},
      {"env = { 'A=B' = 'a' }", "is no name for a variable"},
      {"env = { KEY = 'env:KEY' }", "put it in secrets"},
      {"env = { PYTHON = 3.10 }", "must be text in quotes"},
      {"branches = ['refs/heads/main']\non = ['push']", "without refs/heads/"},
      {"outcomes = 'plan'", "names a job"},
      {"secrets = { KEY = 'env:NOT_SET' }", "NOT_SET, which is not set"},
      {"readable = ['~/tools']", "must begin with /"},
      {"when = { brnach = 'a' }", "did you mean branch?"},
      {"lock = '{repo}'", "has the unknown part {repo}"},
      {"kind = 'publication'", "is for a lane"},
  }));
  const run_result checked = check_jobs(source_with_api + plan_job + setting);
  CHECK(checked.status == 1);
  CHECK_THAT(checked.err, Catch::Contains("headway.toml:5: jobs.plan.") && Catch::Contains(complaint));
}

TEST_CASE("a job needs a forge's API, its repositories and a name of its own") {
  CHECK_THAT(check_jobs(plan_job).err, Catch::Contains("jobs.plan needs a source"));
  CHECK_THAT(check_jobs(source_with_api + "jobs.plan.run = 'true'").err,
             Catch::Contains("jobs.plan.repositories is missing"));
  CHECK_THAT(check_jobs(source_with_api + plan_job + "[lanes.plan]").err,
             Catch::Contains("there is one already"));
  CHECK_THAT(check_jobs(source_with_api + plan_job + "[lanes.job-comments]").err,
             Catch::Contains("choose another"));
}

TEST_CASE("a job that could not work as it is written does not pass in silence") {
  CHECK_THAT(check_jobs(source_with_api + plan_job + "status = false\n[sources.github]\nlane = 'plan'").err,
             Catch::Contains("headway.toml:7: sources.github.lane names a job"));
  CHECK_THAT(check_jobs(source_with_api + plan_job + "max_runtime = '10m'").err,
             Catch::Contains("jobs.plan has a max_runtime that cuts its timeout short"));
}

TEST_CASE("a job's worker names the secret that it lacks, and needs no other job's") {
  const temp_folder folder;
  const auto [toml, complaint] = GENERATE(table<std::string, std::string>({
      {source_with_api + plan_job + "secrets.KEY = 'env:NOT_SET'", "jobs.plan.secrets.KEY"},
      {"sources.gitea.api = { url = 'http://git.invalid', token = 'env:NOT_SET' }\n" + plan_job,
       "sources.gitea.api.token"},
  }));
  write_file(folder.path() / "headway.toml",
             toml + "\n[jobs.other]\nrun = 'true'\nrepositories = ['a/*']\nsecrets.KEY = 'env:NOT_SET'");
  CHECK(run_headway({"work", "--config", "headway.toml", "--job", "plan"}, {.folder = folder.path()}).err ==
        "headway: " + complaint + " needs the environment variable NOT_SET, which is not set\n");
}

TEST_CASE("jobs replace the default lanes, and are fed beside those that the file has") {
  const std::string alone = check_jobs(source_with_api + plan_job).out;
  CHECK_THAT(alone, Catch::Contains("into plan;") &&
                        Catch::Contains("on pull_request or the comment /plan") &&
                        Catch::Contains("job-comments: publication") && !Catch::Contains("publications"));
  CHECK_THAT(check_jobs(source_with_api + plan_job + "[lanes.webhooks]").out,
             Catch::Contains("into webhooks and plan;"));
  CHECK_THAT(check_jobs(source_with_api + plan_job + "[sources.github]").err,
             Catch::Contains("needs the lane webhooks"));
}

TEST_CASE("no comment starts a deploy of a branch, unless the file says so") {
  const std::string deploy = source_with_api + plan_job + "on = ['push']\n";
  CHECK_THAT(check_jobs(deploy).out, Catch::Contains("on push") && !Catch::Contains("the comment"));
  CHECK_THAT(check_jobs(deploy + "trigger = '/ship'").out, Catch::Contains("on push or the comment /ship"));
}

}  // namespace
}  // namespace headway::test
