#include <fmt/core.h>

#include "store/base/text.hpp"
#include "tools/headway/terminal/views.hpp"

namespace headway::terminal {
namespace {

/// Zeros recede, so that the eye finds the rest.
cell count_at(const json_view& lane, std::string_view pointer, tone look = tone::plain) {
  const std::int64_t count = lane.integer_at(pointer).value_or(0);
  return {std::to_string(count), count == 0 ? tone::faint : look};
}

/// Empty if no worker has asked for a hold.
std::string hold_in(const json_view& lane) {
  const std::string name = lane.text_at("/name");
  if (lane.text_at("/limit") == "held")
    return fmt::format("A worker has put lane {} on hold for {} more.", name,
                       time_left_at(lane, "/limited_until"));
  const std::int64_t held = lane.integer_at("/limited/held").value_or(0);
  if (held == 0) return "";
  return fmt::format("In lane {}, workers have put groups with {} on hold.", name,
                     counted(held, "waiting item"));
}

void draw_warnings(page& out, const json_view& lane) {
  const std::string name = lane.text_at("/name");
  const auto warn = [&out](const std::string& text, const std::string& remedy) {
    out.line();
    out.line({{text, tone::red}});
    if (!remedy.empty()) out.line({remedy});
  };
  if (const std::string hold = hold_in(lane); !hold.empty())
    warn(hold, fmt::format("`headway resume {}` ends that.", name));
  if (lane.at("/outage"))
    warn(fmt::format("The bot of lane {} went away {}: {}", name, age_at(lane, "/outage/since"),
                     lane.text_at("/outage/cause")),
         fmt::format("It is tried again at intervals; `headway resume {}` tries it now.", name));
  if (lane.at("/bot_trouble"))
    warn(fmt::format("The bot of lane {} began to have trouble {}: {}", name,
                     age_at(lane, "/bot_trouble/since"), lane.text_at("/bot_trouble/cause")),
         "");
  if (lane.at("/forge_trouble"))
    warn(fmt::format("The writes of lane {} began to fail {}: {}", name, age_at(lane, "/forge_trouble/since"),
                     lane.text_at("/forge_trouble/cause")),
         fmt::format("Those that wait go by themselves once that is mended. `headway retry --all failed "
                     "--lane {}` repeats the others.",
                     name));
  const std::int64_t waiting =
      lane.integer_at("/depth/pending").value_or(0) + lane.integer_at("/depth/retryable").value_or(0);
  if (lane.boolean_at("/configured") == false && waiting > 0)
    warn(fmt::format("Lane {} is not configured, so nothing runs its {}.", name,
                     counted(waiting, "waiting item")),
         fmt::format("Use `headway move {0} LANE`, or `headway cancel --all pending --lane {0}`.", name));
}

}  // namespace

std::vector<std::string> obstacles_in(const json_view& lane) {
  std::vector<std::string> found;
  const std::string name = lane.text_at("/name");
  if (lane.boolean_at("/paused") == true) found.push_back(fmt::format("Lane {} is paused.", name));
  if (lane.text_at("/limit") == "held") found.push_back(hold_in(lane));
  if (lane.text_at("/limit") == "rate")
    found.push_back(
        fmt::format("Lane {} has used up its rate for {} more.", name, time_left_at(lane, "/limited_until")));
  if (lane.text_at("/limit") == "max_running")
    found.push_back(fmt::format("Lane {} is at its max_running.", name));
  if (const std::int64_t paused = lane.integer_at("/limited/paused").value_or(0); paused > 0)
    found.push_back(fmt::format("Paused groups have {}.", counted(paused, "waiting item")));
  if (lane.at("/outage")) found.push_back(fmt::format("The bot of lane {} is away.", name));
  return found;
}

void draw_lanes(page& out, const json_view& reply) {
  std::vector<row> now;
  std::vector<row> ever;
  for (const json_view& lane : reply.elements_at("/lanes")) {
    const cell name{lane.text_at("/name"), tone::bold};
    const char* const hold = lane.text_at("/limit") == "held" ? "on hold" : "";
    const char* const pause = lane.boolean_at("/paused") == true ? "paused" : hold;
    const bool ready = lane.integer_at("/oldest_ready_ms") > 0;
    now.push_back({name,
                   count_at(lane, "/depth/pending"),
                   count_at(lane, "/depth/processing"),
                   count_at(lane, "/depth/retryable", tone::yellow),
                   count_at(lane, "/depth/parked"),
                   count_at(lane, "/depth/failed", tone::red),
                   ready ? span_at(lane, "/oldest_ready_ms") : cell{"-", tone::faint},
                   {lane.boolean_at("/configured") == false ? "not configured" : pause, tone::yellow}});
    ever.push_back({name,
                    count_at(lane, "/totals/queued"),
                    count_at(lane, "/ended/completed", tone::green),
                    count_at(lane, "/totals/superseded"),
                    count_at(lane, "/totals/deduplicated"),
                    count_at(lane, "/totals/retried"),
                    count_at(lane, "/ended/failed"),
                    {lane.text_at("/ended/saved"), tone::bold}});
  }
  out.table({"NOW", ">PENDING", ">PROCESSING", ">RETRYABLE", ">PARKED", ">FAILED", ">OLDEST READY", ""}, now);
  out.line();
  out.table(
      {"IN ALL", ">QUEUED", ">COMPLETED", ">SUPERSEDED", ">DEDUPLICATED", ">RETRIED", ">FAILED", ">SAVED"},
      ever);
  for (const json_view& lane : reply.elements_at("/lanes")) draw_warnings(out, lane);
}

void draw_nodes(page& out, const json_view& reply) {
  std::vector<row> rows;
  for (const json_view& node : reply.elements_at("/nodes")) {
    const std::string role = node.text_at("/role");
    rows.push_back({node.text_at("/advertise"),
                    {role, role == "lost" ? tone::red : tone::plain},
                    node.text_at("/version"),
                    age_at(node, "/started_at"),
                    span_at(node, "/seen_ms") + " ago"});
  }
  if (rows.empty()) return;
  out.line();
  out.table({"NODE", "ROLE", "VERSION", ">STARTED", ">LAST SEEN"}, rows);
}

}  // namespace headway::terminal
