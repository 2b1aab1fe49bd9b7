// `[jobs.NAME]`, and the lanes that it expands to.
#include <algorithm>

#include <fmt/format.h>
#include <re2/re2.h>

#include "http/shaping/job.hpp"
#include "store/base/text.hpp"
#include "tools/headway/config/steps.hpp"
#include "tools/headway/config/tables.hpp"

namespace headway::config {
namespace {

using text_list = std::vector<std::string>;

/// Empty only if the setting is not given.
text_list read_list(section& table, std::string_view key) {
  const auto given = table.texts(key);
  if (given && given->empty()) table.fail(key, "is an empty list");
  if (given && std::ranges::any_of(*given, is_blank)) table.fail(key, "has an empty entry");
  return given.value_or(text_list{});
}

text_list read_run(section& table) {
  const text_list words = table.texts("run").value_or(text_list{});
  if (!table.has("run")) return {};
  if (words.empty() || is_blank(words.front())) table.fail("run", "is empty");
  if (std::ranges::any_of(words, [](const std::string& each) { return each.contains('\0'); }))
    table.fail("run", "has a zero byte, which no program can be given");
  return table.is_list("run") ? words : text_list{"/bin/sh", "-ec", words.front()};
}

text_list read_pathspecs(section& table) {
  text_list paths = read_list(table, "paths");
  for (const std::string& each : paths)
    if (each.starts_with('/') || each.starts_with('!') || ('/' + each + '/').contains("/../"))
      table.fail("paths",
                 fmt::format(R"(cannot list "{}"; each is a git pathspec from the repository's top, as in )"
                             R"("*.tf", "src/" or ":!docs/")",
                             each));
  return paths;
}

std::vector<std::filesystem::path> read_mounts(section& table, std::string_view key) {
  std::vector<std::filesystem::path> all;
  for (const std::string& each : table.texts(key).value_or(text_list{})) {
    if (!each.starts_with('/'))
      table.fail(key, fmt::format(R"(cannot list "{}"; each path must begin with /)", each));
    const auto path = std::filesystem::path{each}.lexically_normal();
    all.push_back(path.has_filename() ? path : path.parent_path());
  }
  return all;
}

std::optional<worker::comment_form> read_comment_form(section& table) {
  const std::string written = table.text_or_false("comment").value_or("");
  if (written.empty()) return std::nullopt;
  return table.named<worker::comment_form>("comment", written);
}

void read_variables(section& job, std::string_view key, worker::job_settings& into, settings& loaded) {
  static const re2::RE2 fit{R"([A-Za-z_]\w*)"};
  auto table = job.table(key);
  for (const std::string& name : table ? table->keys() : text_list{}) {
    if (!re2::RE2::FullMatch(name, fit)) table->fail(name, "is no name for a variable");
    if (name.starts_with("HEADWAY_"))
      table->fail(name, "begins with HEADWAY_, which Headway's own variables do");
    if (into.variables.contains(name)) table->fail(name, "is in env too");
    const std::string& value = into.variables[name] =
        key == "secrets" ? read_one_secret(*table, name, loaded) : table->word(name);
    if (value.contains('\0')) table->fail(name, "has a zero byte, which a variable cannot hold");
    if (key == "env" && (value.starts_with("env:") || value.starts_with("file:/")))
      table->fail(name, "would be taken as it is written; to read it from elsewhere, put it in secrets");
  }
}

worker::job_settings read_job_settings(section& table, settings& loaded) {
  worker::job_settings job{.argv = read_run(table), .paths = read_pathspecs(table)};
  assign(job.checkout, table.flag("checkout"));
  job.comment = read_comment_form(table);
  read_variables(table, "env", job, loaded);
  read_variables(table, "secrets", job, loaded);
  assign(job.sandbox, table.flag("sandbox"));
  job.readable = read_mounts(table, "readable");
  job.writable = read_mounts(table, "writable");
  assign(job.timeout, table.span("timeout", duration{1}, max_grace));
  assign(job.grace, table.span("grace", duration{}, max_grace));
  assign(job.concurrency, table.count("concurrency", {0, worker::max_concurrency}));
  job.cancel_stale = table.flag("cancel_stale");
  return job;
}

std::vector<http::pattern> as_patterns(const section& table, std::string_view key, const text_list& texts,
                                       bool any_case) {
  std::vector<http::pattern> all;
  for (const std::string& each : texts) {
    auto made = http::pattern::literal(each, any_case);
    if (!made) table.fail(key, "cannot be matched: " + made.error());
    all.push_back(std::move(*made));
  }
  return all;
}

std::set<http::occasion> read_occasions(section& table) {
  std::set<http::occasion> on;
  for (const std::string& each : table.texts("on").value_or(text_list{"pull_request"}))
    on.insert(static_cast<http::occasion>(table.one_of("on", each, {"pull_request", "close", "push"})));
  return on;
}

/// A comment must not start a deploy of a branch, or a teardown, on a pull request's code unless the file
/// says so.
std::string read_trigger(section& table, const std::set<http::occasion>& on) {
  const bool by_default = on.empty() || on.contains(http::occasion::pull_request);
  std::string word =
      lower_case(table.text_or_false("trigger").value_or(by_default ? '/' + table.name() : ""));
  if (word != http::call_in(word).word) table.fail("trigger", R"(must be one word, as in "/plan")");
  if (word == http::allowing_word) table.fail("trigger", "cannot be /ok, which allows a fork's head");
  if (word.empty() && on.empty())
    table.fail("on", "is empty, and without a trigger nothing would run the job");
  return word;
}

/// For each source that has an API.
std::map<std::string, std::vector<http::pattern>> repositories_of(section& table, const settings& loaded) {
  const text_list listed = read_list(table, "repositories");
  for (const std::string& each : listed)
    if ((!each.contains('/') && !each.contains('*')) || each.contains("://"))
      table.fail("repositories",
                 fmt::format(R"(cannot list "{}"; each is as in "owner/name" or "owner/*")", each));
  std::map<std::string, std::vector<http::pattern>> all;
  for (const http::source& from : loaded.sources)
    if (from.api)
      all[from.name] = as_patterns(table, "repositories", listed.empty() ? from.polled() : listed, true);
  return all;
}

void check_job(const section& table, const http::job_shaping& shaping, const lane_settings& lane) {
  if (shaping.repositories.empty())
    table.fail(
        "",
        "needs a source of GitHub, GitLab, Gitea or Forgejo that has credentials under [sources.NAME.api]");
  for (const auto& [source, patterns] : shaping.repositories)
    if (patterns.empty())
      table.fail(
          "repositories",
          fmt::format(
              R"(is missing, and sources.{} has no poll; list those that may run it, as in ["owner/*"])",
              source));
  if (table.has("branches") && !shaping.on.contains(http::occasion::push))
    table.fail("branches", R"(does nothing without "push" in on)");
  for (const std::string& branch : shaping.written_branches)
    if (branch.starts_with("refs/heads/")) table.fail("branches", "takes names without refs/heads/");
  if (lane.job->comment && !shaping.is_for_pull_requests())
    table.fail("comment", "needs a pull request, and the job runs only on a push");
  for (const std::string_view key : {"readable", "writable"})
    if (table.has(key) && !lane.job->sandbox) table.fail(key, "does nothing with sandbox = false");
  for (const std::string_view key : {"kind", "legacy_keys_until"})
    if (table.has(key)) table.fail(key, "is for a lane, and not for a job");
  if (table.has("burst") && !table.has("rate")) table.fail("burst", "does nothing without a rate beside it");
}

}  // namespace

lane_settings read_job(section& table, settings& loaded) {
  lane_settings lane{.policy = read_policy(table)};
  lane.job = read_job_settings(table, loaded);
  http::job_shaping shaping{.repositories = repositories_of(table, loaded), .on = read_occasions(table)};
  shaping.written_branches = read_list(table, "branches");
  shaping.branches = as_patterns(table, "branches", shaping.written_branches, false);
  shaping.trigger = read_trigger(table, shaping.on);
  shaping.rule = read_job_rule(table, loaded);
  table.finish({"run"});
  check_job(table, shaping, lane);

  lane.job->runs_at_close = shaping.on.contains(http::occasion::close);
  lane_policy& policy = lane.policy;
  policy.status = policy.status || !table.has("status");
  policy.replies_to = {std::string{worker::job_comments_lane}};
  if (policy.subject.empty()) policy.subject = policy.name.value;
  if (!table.has("max_runtime"))
    policy.max_runtime = std::max(policy.max_runtime, 2 * lane.job->timeout + lane.job->grace);
  (*loaded.shaping)[policy.name].job = std::make_shared<const http::job_shaping>(std::move(shaping));
  return lane;
}

void expand_jobs(const settings_file& file, settings& loaded) {
  std::vector<lane_name> jobs;
  for (const lane_settings& each : loaded.lanes)
    if (each.job) jobs.push_back(each.policy.name);
  if (jobs.empty()) return;

  lane_settings comments{
      .policy = {.name = {std::string{worker::job_comments_lane}}, .kind = lane_kind::publication}};
  for (const lane_name& name : jobs)
    if (file.has("lanes." + name.value))
      file.fail("jobs." + name.value, "makes a lane of that name, and there is one already");
  for (const std::string table : {"lanes.", "jobs."})
    if (const std::string path = table + comments.policy.name.value; file.has(path))
      file.fail(path, "has the name of the lane that posts the jobs' comments; choose another");

  for (http::source& from : loaded.sources) {
    if (!from.api) continue;
    const std::string table = "sources." + from.name;
    if (!file.has(table + ".lane") && !file.has(table + ".lanes") && !file.has("lanes.webhooks"))
      from.lanes.clear();
    const auto feed = [&jobs](std::vector<lane_name>& lanes) {
      for (const lane_name& job : jobs)
        if (std::ranges::count(lanes, job) == 0) lanes.push_back(job);
    };
    feed(from.lanes);
    for (http::event_route& route : from.routes) feed(route.lanes);
    comments.post_to.push_back(from.name);
  }
  loaded.lanes.push_back(std::move(comments));
}

}  // namespace headway::config
