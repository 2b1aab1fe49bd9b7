#include <algorithm>

#include <fmt/core.h>

#include "tools/headway/config/tables.hpp"

namespace headway::config {
namespace {

constexpr duration instant{1};
constexpr std::size_t max_kept_output = std::size_t{4} << 20U;
constexpr int most_attempts = 1'000'000;

limits read_limits_of(section& table) {
  const auto rate = table.text("rate", true);
  const limits set{.max_running = table.count("max_running", {1, max_limit}),
                   .rate = rate.and_then(parse_rate),
                   .burst = table.count("burst", {1, max_limit})};
  if (rate && !set.rate) table.fail("rate", fmt::format("must be {}", rate_form));
  return set;
}

std::map<std::string, limits> read_groups(section& lane) {
  std::map<std::string, limits> all;
  auto groups = lane.table("groups");
  for (const std::string& name : groups ? groups->keys() : std::vector<std::string>{}) {
    section table = *groups->table(name);
    all[name] = read_limits_of(table);
    all[name].weight = table.count("weight", {1, max_weight});
    table.finish();
  }
  return all;
}

worker::command_settings read_command(section& table) {
  worker::command_settings command;
  assign(command.argv, table.texts("command"));
  assign(command.concurrency, table.count("concurrency", {1, worker::max_concurrency}));
  command.timeout = table.span("timeout", instant);
  assign(command.grace, table.span("grace"));
  assign(command.cancel_stale, table.flag("cancel_stale"));
  assign(command.strangers, table.choice<stranger_handling>("strangers"));
  assign(command.publish_to, table.text("publish_to"));
  command.batch = table.count("batch", {1, worker::max_batch});
  if (table.has("command") &&
      (!table.is_list("command") || command.argv.empty() || command.argv.front().empty()))
    table.fail(
        "command",
        R"(must be a list of a program and its arguments, as in ["./plan.sh", "--all"], since no shell reads it)");
  return command;
}

void check_writes(const section& table, const lane_settings& lane) {
  const bool publishes = lane.policy.kind == lane_kind::publication;
  if (lane.policy.status && publishes)
    table.fail("status", "is for the lane that gets the pushes, not the one that publishes");
  if (!table.has("post_to")) return;
  if (lane.post_to.empty()) table.fail("post_to", "is an empty list");
  if (!publishes) table.fail("post_to", R"(needs kind = "publication")");
  if (lane.command || lane.forward)
    table.fail("post_to", fmt::format("and {} would compete for the items; keep one",
                                      lane.command ? "command" : "forward"));
}

}  // namespace

lane_policy read_policy(section& table) {
  lane_policy policy{.name = {table.name()}};
  assign(policy.kind, table.choice<lane_kind>("kind"));
  assign(policy.order, table.choice<lane_order>("order"));
  assign(policy.repeats, table.choice<repeat_handling>("repeats"));
  assign(policy.subject, table.text("subject"));
  if (policy.subject.size() > max_name_size)
    table.fail("subject", fmt::format("must be at most {} bytes", max_name_size));
  if (const auto name = table.text("outcomes")) policy.notices_to = {*name};
  assign(policy.status, table.flag("status"));
  policy.own_limits = read_limits_of(table);
  policy.group_limits = read_groups(table);
  assign(policy.max_attempts, table.count("max_attempts", {1, most_attempts}));
  assign(policy.lease, table.span("lease", min_lease, max_lease));
  assign(policy.max_runtime, table.span("max_runtime", min_lease));
  assign(policy.retention, table.span("retention"));
  assign(policy.remember, table.span("remember"));
  assign(policy.keep_output, table.size("keep_output", {0, max_kept_output}));
  policy.legacy_keys_until = table.time("legacy_keys_until");

  // A default maximum rises to fit a longer delay that the file sets.
  assign(policy.retry_delay, table.span("retry_delay"));
  policy.retry_delay_max =
      table.span("retry_delay_max").value_or(std::max(policy.retry_delay_max, policy.retry_delay));
  assign(policy.debounce, table.span("debounce"));
  policy.debounce_max = table.span("debounce_max").value_or(std::max(policy.debounce_max, policy.debounce));
  return policy;
}

lane_settings read_lane(section& table, settings& loaded) {
  lane_settings lane{.policy = read_policy(table)};
  if (auto command = read_command(table); table.has("command")) lane.command = std::move(command);
  if (auto forward = table.table("forward")) lane.forward = read_forward(*forward, loaded);
  assign(lane.post_to, table.texts("post_to"));
  read_shaping(table, loaded);
  table.finish();
  check_writes(table, lane);

  if (table.has("burst") && !table.has("rate")) table.fail("burst", "does nothing without a rate beside it");
  if (table.has("rules") && lane.policy.kind != lane_kind::coalescing)
    table.fail("rules", "are for webhooks, which a publication lane does not get");
  if (table.has("subject") && lane.policy.kind != lane_kind::coalescing)
    table.fail("subject", "is for the lane that makes the results, not the one that publishes them");
  if (lane.command && lane.forward)
    table.fail("command", "and forward would compete for the items; keep one");
  for (const std::string_view key :
       {"concurrency", "timeout", "grace", "cancel_stale", "strangers", "batch", "publish_to"})
    if (table.has(key) && !lane.command)
      table.fail(key, lane.forward ? fmt::format("is for a command; forwarding is set under [{}]",
                                                 table.path_of("forward"))
                                   : "does nothing without a command beside it");
  if (lane.policy.legacy_keys_until && lane.policy.kind != lane_kind::publication)
    table.fail("legacy_keys_until", R"(needs kind = "publication")");
  return lane;
}

}  // namespace headway::config
