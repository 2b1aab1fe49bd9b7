#include <boost/json.hpp>
#include <catch2/catch.hpp>
#include <re2/re2.h>

#include "http/metrics/exposition.hpp"
#include "tests/http/recovery/stand_in.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/server.hpp"

namespace headway::test {
namespace {

/// The value of a series, or nothing.
std::string sample(const server& headway, const std::string& series) {
  const std::string text = headway.get("/metrics").body;
  const std::size_t at = text.find("\nheadway_" + series + ' ');
  if (at == std::string::npos) return {};
  const std::size_t value = text.find(' ', at) + 1;
  return text.substr(value, text.find('\n', value) - value);
}

std::string project_file(const std::string& path) {
  return read_file(in_source(path));
}

}  // namespace

TEST_CASE("each event counts once, and totals outlive a restart") {
  server headway;
  headway.push({.head = "A", .second = 1});
  const std::string id = headway.push({.head = "B", .second = 2});
  headway.post("/v1/lanes/webhooks/claim", R"({"lease_ms":100})");
  until([&] { return headway.state(id) == "retryable"; });
  const std::string lease = headway.post("/v1/lanes/webhooks/claim").text("/lease");
  headway.post("/v1/lanes/webhooks/leases/" + lease + "/finish", R"({"outcome":"completed"})");
  fetch(headway.hook_url(), {"POST", "/hooks/github", {}, "{}"});
  headway.get("/v1/items/999999");

  for (const char* series :
       {R"(supersedes_total{lane="webhooks",reason="newer_version"})",
        R"(lease_expiries_total{lane="webhooks"})",
        R"(dispatch_duration_seconds_count{lane="webhooks",outcome="superseded"})",
        R"(dispatch_duration_seconds_count{lane="webhooks",outcome="expired"})",
        R"(dispatch_duration_seconds_count{lane="webhooks",outcome="completed"})",
        R"(refusals_total{code="bad_signature"})", R"(refusals_total{code="not_found"})"}) {
    INFO(series);
    CHECK(sample(headway, series) == "1");
  }
  CHECK(sample(headway, R"(dispatch_lag_seconds_count{lane="webhooks"})") == "2");
  CHECK(sample(headway, R"(supersedes_total{lane="publications",reason="below_fence"})") == "0");
  CHECK(std::stoi(sample(headway, "commit_decisions_sum")) >= 6);

  headway.restart();
  for (const char* series :
       {R"(superseded_total{lane="webhooks"})", R"(retried_total{lane="webhooks"})",
        R"(completed_total{lane="webhooks"})", R"(items{lane="webhooks",state="completed"})"})
    CHECK(sample(headway, series) == "1");
}

TEST_CASE("a restarted actor and a check that failed open count against their own lane") {
  http::metrics counted;
  for (const char* lane : {"a", "b"}) counted.add_lane({.name = {lane}});
  counted.restarted({"a"});
  counted.failed_open({"b"});
  http::scrape read;
  for (const char* lane : {"a", "b"}) read.lanes.try_emplace({lane});
  const std::string text = exposition(counted, read);
  for (const char* line : {"restarts_total{lane=\"a\"} 1\n", "restarts_total{lane=\"b\"} 0\n",
                           "coalesce_errors_total{lane=\"a\"} 0\n", "coalesce_errors_total{lane=\"b\"} 1\n"})
    CHECK_THAT(text, Catch::Contains(line));
}

TEST_CASE("promtool finds no fault with the metrics") {
  const server headway;
  headway.push({});
  const run_result checked =
      program{{"promtool", "check", "metrics"}, {.input = headway.get("/metrics").body}}.wait();
  CHECK_THAT(checked.out + checked.err, Catch::Equals(""));
  CHECK(checked.status == 0);
}

TEST_CASE("the alerts, the dashboard and the manual name only metrics that exist") {
  const github_stand_in forge;
  const server headway{fmt::format(R"(
[sources.github]
secret = "{}"
api = {{ url = "{}", token = "t" }}
head_reconciler.repositories = ["acme/app"]
[[lanes.webhooks.rules]]
when.event = "star"
ignore = true
)",
                                   hook_secret, forge.url())};
  const std::string served = headway.get("/metrics").body;
  const RE2 metric{"(headway_[a-z_]+)"};
  for (const char* path :
       {"tools/monitoring/alerts.yml", "tools/monitoring/grafana.json", "docs/monitoring.md"}) {
    const std::string text = project_file(path);
    REQUIRE(RE2::PartialMatch(text, metric));
    re2::StringPiece rest{text};
    for (std::string name; RE2::FindAndConsume(&rest, metric, &name);) {
      // Only a server on PostgreSQL has the metrics of a node.
      if (name.starts_with("headway_node_")) continue;
      INFO(path << ": " << name);
      CHECK((served.contains("# TYPE " + name + ' ') || served.contains('\n' + name + '{') ||
             served.contains('\n' + name + ' ')));
    }
  }
}

TEST_CASE("each of the dashboard's queries is valid PromQL") {
  const boost::json::value dashboard = boost::json::parse(project_file("tools/monitoring/grafana.json"));
  std::string rules = "groups:\n- name: dashboard\n  rules:\n";
  for (const auto& panel : dashboard.at("panels").as_array())
    for (const auto& target : panel.at("targets").as_array())
      rules += "  - {record: panel, expr: " + serialize(target.at("expr")) + "}\n";
  RE2::GlobalReplace(&rules, R"(\$__\w+)", "5m");
  const temp_folder folder;
  write_file(folder.path() / "rules.yml", rules);
  const run_result checked =
      program{{"promtool", "check", "rules", "--lint=none", folder.path() / "rules.yml"}}.wait();
  INFO(checked.err);
  CHECK(checked.status == 0);
}

}  // namespace headway::test
