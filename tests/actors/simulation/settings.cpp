#include "tests/actors/simulation/settings.hpp"

#include "tests/actors/simulation/world/scene.hpp"

namespace headway::sim {
namespace {

limits choose_limits(dice& roll) {
  using namespace std::chrono_literals;
  limits chosen;
  if (roll.one_in(3)) chosen.weight = roll.between(1, 3);
  if (roll.one_in(3)) chosen.max_running = roll.between(1, 2);
  if (roll.one_in(6)) chosen.rate = {roll.between(2, 8), 1s};
  if (roll.one_in(2)) chosen.burst = roll.between(1, 4);
  return chosen;
}

lane_policy choose_policy(dice& roll, std::string_view name) {
  using namespace std::chrono_literals;
  return {.name = {std::string{name}},
          .kind = name == publication_lane || name == result_lane ? lane_kind::publication
                                                                  : lane_kind::coalescing,
          .order = name == arrival_lane ? lane_order::arrival : lane_order::source,
          .repeats = roll.one_in(8) ? repeat_handling::run : repeat_handling::skip,
          .max_attempts = roll.between(1, 4),
          .lease = roll.one_of<duration>({1s, 3s, 6s}),
          .max_runtime = roll.one_of<duration>({4s, 1h}),
          .retry_delay = roll.one_of<duration>({0s, 300ms, 2s}),
          .retry_delay_max = 3s,
          .debounce = roll.one_of<duration>({0s, 0s, 700ms}),
          .debounce_max = 2s,
          .retention = roll.one_of<duration>({1s, 6s, 40s}),
          .remember = roll.one_of<duration>({3s, 60s}),
          .own_limits = choose_limits(roll),
          .group_limits = {{"*", choose_limits(roll)}, {"a", choose_limits(roll)}}};
}

}  // namespace

fault_odds choose_odds(dice& roll) {
  return {.refused_write = roll.one_of({0, 40, 6}),
          .unknown_write = roll.one_of({0, 0, 200, 50}),
          .failed_read = roll.one_of({0, 0, 200, 30}),
          .fills_up = roll.one_of({0, 100}),
          .death = roll.one_of({0, 30, 5}),
          .crash = roll.one_of({0, 300, 60}),
          .clock_jump = roll.one_of({0, 0, 0, 60})};
}

engine_options choose_options(dice& roll) {
  using namespace std::chrono_literals;
  engine_options chosen{{.max_batch_bytes = roll.one_of<std::size_t>({6, 20, 1000})}};
  for (const std::string_view name : {source_lane, arrival_lane, publication_lane, result_lane, outcome_lane})
    chosen.lanes.push_back(choose_policy(roll, name));
  if (roll.one_in(2)) chosen.lanes[roll.below(2)].notices_to = {std::string{outcome_lane}};
  chosen.forms.describe = [](const item&) { return ""; };
  if (!roll.one_in(4)) {
    lane_policy renamed = chosen.lanes[roll.one_of({0, 0, 0, 1, 2, 2, 3})];
    renamed.name.value.insert(0, renamed_prefix);
    chosen.lanes.push_back(std::move(renamed));
  }
  chosen.idle_timeout = roll.one_of<duration>({50ms, 1s, 30s});
  chosen.max_resident_items = roll.one_of<std::size_t>({0, 12, 10'000});
  chosen.jitter_seed = roll.below(1000);
  return chosen;
}

renaming renaming_in(const engine_options& chosen) {
  const lane_name& last = chosen.lanes.back().name;
  return last.value.starts_with(renamed_prefix) ? renaming{{under_first_name(last.value)}, last} : renaming{};
}

}  // namespace headway::sim
