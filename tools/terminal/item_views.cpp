#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "tools/terminal/views.hpp"

namespace headway::terminal {
namespace {

void draw_explanations(page& out, const json_view& item, std::string_view margin) {
  out.block(text_at(item, "/why/text"), margin, tone::plain);
  out.block(text_at(item, "/kept/text"), margin, tone::yellow);
  if (text_at(item, "/state") != "completed") out.block(text_at(item, "/error"), margin, tone::red);
}

/// The words that are there, with a space between them.
std::string words(std::initializer_list<std::string> parts) {
  std::string joined;
  for (const std::string& part : parts)
    if (!part.empty()) joined += (joined.empty() ? "" : " ") + part;
  return joined;
}

}  // namespace

void draw_items(page& out, const json_view& reply) {
  std::vector<row> rows;
  for (const json_view& item : list_at(reply, "/items"))
    rows.push_back({text_at(item, "/id"), state_of(item), text_at(item, "/lane"), text_at(item, "/key"),
                    subject_of(item), head_of(item), text_at(item, "/attempts"),
                    age_at(item, "/received_at")});
  if (rows.empty())
    out.line({"No items."});
  else
    out.table({">ID", "STATE", "LANE", "KEY", "EVENT", "HEAD", ">ATTEMPTS", ">ARRIVED"}, rows);
  if (const std::string next = text_at(reply, "/next"); !next.empty())
    out.line({{"For older ones, add --cursor " + next, tone::faint}});
}

void draw_item(page& out, const json_view& item) {
  out.line({{"Item " + text_at(item, "/id") + ' ', tone::bold}, state_of(item)});
  draw_explanations(out, item, "");
  out.line();
  std::vector<std::pair<std::string, cell>> facts;
  for (const std::string name : {"lane", "key", "event", "action", "role", "source", "delivery_id", "version",
                                 "head", "before", "received_at", "attempts", "worker", "lease_revision",
                                 "claim_generation", "run_id", "run_attempt", "legacy_key"})
    facts.emplace_back(name, text_at(item, '/' + name));
  out.facts(facts);
  out.line();
  std::vector<row> history;
  for (const json_view& step : list_at(item, "/history"))
    history.push_back({text_at(step, "/at"), state_of(step), text_at(step, "/cause"),
                       text_at(step, "/worker"), text_at(step, "/by"), text_at(step, "/note")});
  out.table({"TIME", "STATE", "CAUSE", "WORKER", "BY ITEM", "NOTE"}, history);
}

void draw_lineage(page& out, const json_view& reply) {
  out.line({{text_at(reply, "/key"), tone::bold}, " in lane " + text_at(reply, "/lane")});
  if (!text_at(reply, "/next").empty())
    out.line({{"Older items are left out; `headway items --key KEY` lists them all.", tone::faint}});

  // Oldest first, so that the latest is nearest to the prompt.
  const std::vector<json_view> items = list_at(reply, "/items");
  const std::string focus = text_at(reply, "/focus/id");
  const auto draw = [&](const json_view& item) {
    const std::string id = text_at(item, "/id");
    out.line();
    out.line({{id == focus ? "> " : "  ", tone::bold},
              state_of(item),
              {' ' + words({subject_of(item), head_of(item)}), tone::bold},
              {fmt::format("  item {}, arrived {}", id, age_at(item, "/received_at")), tone::faint}});
    draw_explanations(out, item, "    ");
  };
  const bool listed = std::ranges::any_of(items, [&](const auto& x) { return text_at(x, "/id") == focus; });
  if (!listed && !focus.empty()) draw(*reply.at("/focus"));
  for (const json_view& item : items | std::views::reverse) draw(item);
}

}  // namespace headway::terminal
