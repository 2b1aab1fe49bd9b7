#include "http/metrics/activity.hpp"

#include <catch2/catch.hpp>

#include "http/metrics/chronicle.hpp"
#include "store/format/rows.hpp"
#include "store/open.hpp"
#include "tests/support/temp_folder.hpp"

namespace headway::http {

using namespace std::chrono_literals;

namespace {

constexpr time_point midnight{std::chrono::days{20'000}};

store::lineage_change an_arrival() {
  store::lineage_change change{.lane = {"work"}, .items = {{.after = std::make_shared<item>()}}};
  change.totals[total::queued] = 1;
  return change;
}

std::int64_t queued_in(const activity_chart& chart) {
  std::int64_t sum = 0;
  for (const auto& step : chart.steps) sum += step ? step->totals[total::queued] : 0;
  return sum;
}

/// A chronicle on a real store, which counts what the chronicle is told.
struct kept_chronicle {
  kept_chronicle() { start(midnight); }

  void start(time_point now, duration bridged = {}) { history.resume(store::view{*disk}, now, bridged); }

  void arrive(time_point now) {
    history.add(an_arrival(), now);
    ++record.totals[total::queued];
    ++record.depth[item_state::pending];
    REQUIRE(disk->write(std::vector{store::row_of(store::table::lanes, "work", record)}));
  }

  void save(time_point now, bool stopping = false) {
    std::vector<store::row> rows;
    for (const store::change& each : history.take_unsaved(now, stopping))
      if (const auto* hour = std::get_if<chart_hour>(&each))
        store::append_rows(rows, *hour);
      else
        store::append_rows(rows, std::get<store::note_change>(each));
    store::normalise(rows);
    REQUIRE(disk->write(rows));
  }

  activity_chart chart(duration period, time_point now) const {
    return history.chart({"work"}, period, record.depth[item_state::pending], now);
  }

  test::temp_folder folder;
  std::shared_ptr<store::backend> disk = store::open({folder.path(), 1U << 26U});
  lane_record record;
  chronicle history;
};

}  // namespace

TEST_CASE_METHOD(kept_chronicle,
                 "a chart has each step's events, the depth at its end, and nothing before the start") {
  for (const auto after : {1s, 2s, 11s}) arrive(midnight + after);
  const activity_chart drawn = chart(5min, midnight + 12s);
  CHECK(drawn.until == midnight + 15s);
  CHECK_FALSE(drawn.steps.at(56));
  std::vector<std::pair<std::int64_t, std::int64_t>> latest;
  for (const std::size_t at : {57, 58, 59})
    latest.emplace_back(drawn.steps.at(at)->totals[total::queued], drawn.steps.at(at)->waiting);
  CHECK(latest == decltype(latest){{2, 2}, {0, 2}, {1, 3}});
  CHECK(queued_in(chart(1h, midnight + 59min)) == 3);
  CHECK(queued_in(chart(1h, midnight + 1h)) == 0);
}

TEST_CASE_METHOD(kept_chronicle, "a chart goes on through a crash, with a gap where the server was down") {
  arrive(midnight + 1s);
  save(midnight + 5s);
  arrive(midnight + 6s);
  start(midnight + 1min);
  const activity_chart drawn = chart(5min, midnight + 1min);
  CHECK(queued_in(drawn) == 2);
  CHECK(drawn.steps.at(59)->waiting == 2);
  CHECK_FALSE(drawn.steps.at(55));
  const std::vector<downtime> gaps = history.downtime_since(midnight);
  REQUIRE(gaps.size() == 1);
  CHECK(std::tuple{gaps[0].from, gaps[0].until, gaps[0].clean} ==
        std::tuple{midnight + 5s, midnight + 1min, false});
  CHECK(history.downtime_since(midnight + 1min).empty());
}

TEST_CASE_METHOD(kept_chronicle, "a stop that something else has bridged is no downtime") {
  save(midnight, true);
  start(midnight + 2s, 5s);
  CHECK(history.downtime_since({}).empty());
  start(midnight + 6s, 5s);
  CHECK(history.downtime_since({}).size() == 1);
}

TEST_CASE_METHOD(kept_chronicle, "a week is kept, and then erased although its lane is silent") {
  time_point now = midnight;
  for (int hours = 0; hours < 200; ++hours, now += 1h) {
    for (const auto after : {5s, 10s}) arrive(now + after);
    save(now + 1min);
  }
  start(now);
  CHECK(store::view{*disk}.charts().size() == 7 * 24 + 1);
  CHECK(queued_in(chart(24h, now - 1s)) == 2L * 24);
  CHECK(queued_in(chart(std::chrono::days{7}, now)) >= 2L * 165);
  save(now + std::chrono::days{7});
  CHECK(store::view{*disk}.charts().empty());
}

TEST_CASE("a step's peak is the most that waited in it, also once it has been merged with others") {
  activity_log log;
  for (const auto& [after, more] : {std::pair{1s, 5}, {2s, -4}, {7s, 2}, {8s, -3}})
    log.add({.waiting = more}, midnight + after);
  const activity_chart fine = log.chart(5min, 0, midnight + 12s);
  CHECK(std::array{fine.steps[57]->peak, fine.steps[58]->peak, fine.steps[59]->peak} ==
        std::array<std::int64_t, 3>{5, 3, 0});
  CHECK(log.chart(1h, 0, midnight + 12s).steps[59]->peak == 5);
  CHECK(log.take_changed(midnight + 4h).begin()->second.size() == 1);
  CHECK(log.chart(24h, 0, midnight + 4h).steps[49]->peak == 5);
}

}  // namespace headway::http
