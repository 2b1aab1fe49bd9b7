// HEADWAY_SEED picks the first seed, HEADWAY_SEEDS how many follow it, and HEADWAY_STEPS the length
// of each history. With HEADWAY_TRACE set, all that happens is printed.
#include "tests/actors/simulation/simulation.hpp"

#include <cstdlib>

#include <catch2/catch.hpp>

#include "actors/rules/core/commands.hpp"

namespace headway::sim {
namespace {

constexpr int quick_seeds = 24;
constexpr int quick_steps = 500;

std::optional<int> setting(const char* name) {
  const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets the environment
  return text ? std::optional{std::stoi(text)} : std::nullopt;
}

/// What the quick set must come across, or it would pass without having shown anything.
std::vector<std::string> events_to_reach() {
  std::vector<std::string> events{"a batch was granted",
                                  "a check failed open",
                                  "a close came by polling and by webhook",
                                  "a command was overtaken",
                                  "a delivery was in both lanes",
                                  "a failed commit was not written",
                                  "a failed commit was written",
                                  "a failed publication was superseded",
                                  "a fence was lowered",
                                  "a grant was lost",
                                  "a lane was paused",
                                  "a late item went first",
                                  "a late report ended a grace",
                                  "a leased item was stale",
                                  "a limit kept a worker waiting",
                                  "a lineage died",
                                  "a lineage was moved",
                                  "a lock kept a worker waiting",
                                  "a mark was forgotten",
                                  "a once item expired",
                                  "a rate was charged",
                                  "a report came late",
                                  "a result arrived",
                                  "a run kept its lineage from moving",
                                  "a run had its grace",
                                  "a run was stopped",
                                  "an artifact stood by",
                                  "an outcome arrived",
                                  "an output was kept",
                                  "an item was removed",
                                  "a fork ran",
                                  "cause allowed",
                                  "cause awaited_forge",
                                  "cause expired",
                                  "cause untrusted",
                                  "cause imported",
                                  "cause redelivered",
                                  "refusal store_full",
                                  "several items changed together",
                                  "the clock was set",
                                  "the mark covered a late item",
                                  "the server restarted",
                                  "the settings were reloaded",
                                  "two lineages were merged"};
  for (const auto& [value, name] : enumerators<supersede_reason>)
    if (value < supersede_reason::live_head) events.push_back(fmt::format("reason {}", name));
  for (const auto& [value, name] : enumerators<rules::enqueue_status>)
    events.push_back(fmt::format("status {}", name));
  return events;
}

}  // namespace

TEST_CASE("every promise holds through seeded histories with faults") {
  const std::optional<int> chosen = setting("HEADWAY_SEED");
  const int first = chosen.value_or(1);
  const int seeds = setting("HEADWAY_SEEDS").value_or(chosen ? 1 : quick_seeds);
  const int steps = setting("HEADWAY_STEPS").value_or(quick_steps);

  std::map<std::string, std::int64_t> seen;
  for (int seed = first; seed < first + seeds; ++seed) {
    INFO(fmt::format("replay with HEADWAY_SEED={} HEADWAY_STEPS={} HEADWAY_TRACE=1", seed, steps));
    const findings found = simulate(seed, steps, setting("HEADWAY_TRACE").has_value()).found;
    if (found.broken) FAIL_CHECK(*found.broken);
    for (const auto& [event, count] : found.seen) seen[event] += count;
  }

  if (seeds > quick_seeds)
    for (const auto& [event, count] : seen) fmt::print("{:>10} {}\n", count, event);
  if (seeds >= quick_seeds && steps >= quick_steps)
    for (const std::string& event : events_to_reach()) {
      CAPTURE(event);
      CHECK(seen.contains(event));
    }
}

TEST_CASE("a seed replays its history write for write") {
  const std::size_t digest = simulate(7, 200).digest;
  CHECK(simulate(7, 200).digest == digest);
  CHECK(simulate(8, 200).digest != digest);
}

}  // namespace headway::sim
