#include "http/metrics/activity.hpp"

#include <catch2/catch.hpp>

namespace headway::http {

using namespace std::chrono_literals;

namespace {

constexpr time_point midnight{std::chrono::days{20'000}};

store::lineage_change an_arrival() {
  store::lineage_change change{.items = {{.after = std::make_shared<item>()}}};
  change.totals[total::queued] = 1;
  return change;
}

}  // namespace

TEST_CASE("a chart has each step's events, the depth at its end, and nothing before the start") {
  activity_log log{midnight};
  for (const auto after : {1s, 2s, 11s}) log.add(an_arrival(), midnight + after);

  const activity_chart chart = log.chart(5min, 10, midnight + 12s);
  CHECK(chart.until == midnight + 15s);
  CHECK_FALSE(chart.steps.at(56));
  std::vector<std::pair<std::int64_t, std::int64_t>> latest;
  for (const std::size_t at : {57, 58, 59})
    latest.emplace_back(chart.steps.at(at)->totals[total::queued], chart.steps.at(at)->waiting);
  CHECK(latest == decltype(latest){{2, 9}, {0, 9}, {1, 10}});
  CHECK(log.chart(1h, 10, midnight + 12s).steps.back()->totals[total::queued] == 3);
}

TEST_CASE("what happened an hour ago is not taken for the present") {
  activity_log log{midnight};
  log.add(an_arrival(), midnight);
  CHECK(log.chart(1h, 1, midnight + 59min).steps.front()->totals[total::queued] == 1);
  for (const auto& step : log.chart(1h, 1, midnight + 1h).steps) CHECK(step->totals[total::queued] == 0);
}

}  // namespace headway::http
