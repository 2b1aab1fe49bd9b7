#include <fmt/core.h>

#include "tools/headway/terminal/views.hpp"

namespace headway::terminal {
namespace {

/// Zeros recede, so that the eye finds the rest.
cell count_at(const json_view& lane, std::string_view pointer, tone look = tone::plain) {
  const std::int64_t count = lane.integer_at(pointer).value_or(0);
  return {std::to_string(count), count == 0 ? tone::faint : look};
}

}  // namespace

void draw_lanes(page& out, const json_view& reply) {
  std::vector<row> now;
  std::vector<row> ever;
  for (const json_view& lane : reply.elements_at("/lanes")) {
    const cell name{lane.text_at("/name"), tone::bold};
    const bool ready = lane.integer_at("/oldest_ready_ms") > 0;
    now.push_back({name,
                   count_at(lane, "/depth/pending"),
                   count_at(lane, "/depth/processing"),
                   count_at(lane, "/depth/retryable", tone::yellow),
                   count_at(lane, "/depth/parked"),
                   count_at(lane, "/depth/failed", tone::red),
                   ready ? span_at(lane, "/oldest_ready_ms") : cell{"-", tone::faint},
                   {lane.boolean_at("/paused") == true ? "paused" : "", tone::yellow}});
    const std::int64_t saved = lane.integer_at("/totals/superseded").value_or(0) +
                               lane.integer_at("/totals/deduplicated").value_or(0);
    ever.push_back({name,
                    count_at(lane, "/totals/queued"),
                    count_at(lane, "/totals/completed", tone::green),
                    count_at(lane, "/totals/superseded"),
                    count_at(lane, "/totals/deduplicated"),
                    count_at(lane, "/totals/retried"),
                    count_at(lane, "/totals/failed"),
                    {std::to_string(saved), tone::bold}});
  }
  out.table({"NOW", ">PENDING", ">PROCESSING", ">RETRYABLE", ">PARKED", ">FAILED", ">OLDEST READY", ""}, now);
  out.line();
  out.table(
      {"IN ALL", ">QUEUED", ">COMPLETED", ">SUPERSEDED", ">DEDUPLICATED", ">RETRIED", ">FAILED", ">SAVED"},
      ever);
  for (const json_view& lane : reply.elements_at("/lanes")) {
    if (!lane.at("/outage")) continue;
    out.line();
    out.line({{fmt::format("The bot of lane {} went away {}: {}", lane.text_at("/name"),
                           age_at(lane, "/outage/since"), lane.text_at("/outage/cause")),
               tone::red}});
    out.line({fmt::format("It is tried again at intervals; `headway resume {}` tries it now.",
                          lane.text_at("/name"))});
  }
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
