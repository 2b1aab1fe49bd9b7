#include "http/metrics/chronicle.hpp"

#include <algorithm>

#include <boost/json.hpp>

namespace headway::http {
namespace {

constexpr const char* life_note_name = "uptime";
constexpr duration sign_of_life = std::chrono::seconds{30};
constexpr std::size_t max_downtimes = 32;

/// The totals, and then the number that wait.
boost::json::array step_json(const activity_step& step) {
  boost::json::array numbers(step.totals.values.begin(), step.totals.values.end());
  numbers.emplace_back(step.waiting);
  return numbers;
}

activity_step step_in(const json_view& numbers) {
  const std::vector<json_view> all = numbers.elements(enumerators<total>.size() + 1);
  if (all.empty()) return {};
  // There may have been fewer totals when it was written.
  activity_step step{.waiting = all.back().integer().value_or(0)};
  for (std::size_t n = 0; n + 1 < all.size(); ++n) step.totals.values[n] = all[n].integer().value_or(0);
  return step;
}

std::int64_t micros_of(time_point time) {
  return time.time_since_epoch().count();
}

time_point micros_at(const json_view& note, std::string_view pointer) {
  return time_point{time_point::duration{note.integer_at(pointer).value_or(0)}};
}

}  // namespace

void chronicle::resume(store::view stored, time_point now, duration bridged) {
  const std::scoped_lock lock{mutex_};
  lanes_.clear();
  downtime_.clear();
  began_ = now;
  saved_at_ = {};
  for (const chart_hour& each : stored.charts()) lanes_[each.lane].log.restore(each);
  for (const auto& [name, record] : stored.lanes()) lanes_[name].sum = activity_in(record);
  const std::string life = stored.find_note(life_note_name).value_or("");
  if (const auto note = json_view::parse(life)) resume_life(*note, now, bridged);
}

void chronicle::resume_life(const json_view& note, time_point now, duration bridged) {
  began_ = micros_at(note, "/began");
  const downtime latest{micros_at(note, "/seen"), now, note.boolean_at("/stopped") == true};
  if (latest.from < now && (!latest.clean || now - latest.from > bridged)) downtime_.push_back(latest);
  for (const json_view& each : note.elements_at("/downtime"))
    if (downtime_.size() < max_downtimes)
      downtime_.push_back(
          {micros_at(each, "/from"), micros_at(each, "/until"), each.boolean_at("/clean") == true});
  // What a crash kept from being saved shows in the lanes' own records.
  for (auto& [name, lane] : lanes_) {
    activity_step unsaved = lane.sum;
    if (const auto saved = note.at("/sums/" + name.value)) unsaved.add(step_in(*saved), -1);
    lane.log.add(unsaved, latest.from);
  }
}

void chronicle::add(const store::lineage_change& change, time_point now) {
  const activity_step done = activity_in(change);
  const std::scoped_lock lock{mutex_};
  lane_story& lane = lanes_[change.lane];
  lane.log.add(done, now);
  lane.sum.add(done);
}

store::transaction chronicle::take_unsaved(time_point now, bool stopping) {
  const std::scoped_lock lock{mutex_};
  store::transaction changes;
  for (auto& [name, lane] : lanes_)
    for (const auto& [hour, slots] : lane.log.take_changed(now))
      changes.emplace_back(chart_hour{name, hour, {slots.begin(), slots.end()}});
  if (changes.empty() && !stopping && std::chrono::abs(now - saved_at_) < sign_of_life) return changes;
  saved_at_ = now;
  changes.emplace_back(life_note(now, stopping));
  return changes;
}

store::note_change chronicle::life_note(time_point now, bool stopping) const {
  boost::json::object note{{"began", micros_of(began_)}, {"seen", micros_of(now)}, {"stopped", stopping}};
  boost::json::array& gaps = note["downtime"].emplace_array();
  for (const downtime& each : downtime_)
    gaps.emplace_back(boost::json::object{
        {"from", micros_of(each.from)}, {"until", micros_of(each.until)}, {"clean", each.clean}});
  boost::json::object& sums = note["sums"].emplace_object();
  for (const auto& [name, lane] : lanes_) sums[name.value] = step_json(lane.sum);
  return {life_note_name, serialize(note)};
}

activity_chart chronicle::chart(const lane_name& lane, duration period, std::int64_t waiting,
                                time_point now) const {
  const std::scoped_lock lock{mutex_};
  const auto found = lanes_.find(lane);
  activity_chart out = found == lanes_.end() ? activity_log{}.chart(period, waiting, now)
                                             : found->second.log.chart(period, waiting, now);
  time_point end = out.until - period;
  for (std::optional<activity_step>& step : out.steps) {
    end += out.step;
    const auto spans_it = [&](const downtime& gap) { return gap.from < end - out.step && gap.until >= end; };
    if (end <= began_ || std::ranges::any_of(downtime_, spans_it)) step.reset();
  }
  return out;
}

std::vector<downtime> chronicle::downtime_since(time_point time) const {
  const std::scoped_lock lock{mutex_};
  return {downtime_.begin(),
          std::ranges::find_if(downtime_, [time](const downtime& gap) { return gap.until <= time; })};
}

}  // namespace headway::http
