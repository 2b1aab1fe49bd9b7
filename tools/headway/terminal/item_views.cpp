#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "tools/headway/terminal/views.hpp"

namespace headway::terminal {
namespace {

/// An error's cause, and the end of the output that follows it.
std::string gist_of(const std::string& error) {
  constexpr int max_output_lines = 3;
  const std::size_t first_end = error.find('\n');
  std::size_t cut = error.size();
  for (int lines = 0; lines < max_output_lines && cut > first_end; ++lines) cut = error.rfind('\n', cut - 1);
  return cut > first_end ? error.substr(0, first_end) + "\n..." + error.substr(cut) : error;
}

void draw_explanations(page& out, const json_view& item, std::string_view margin, const std::string& error) {
  out.block(item.text_at("/why/text"), margin, tone::plain);
  out.block(item.text_at("/kept/text"), margin, tone::yellow);
  if (item.text_at("/state") != "completed") out.block(error, margin, tone::red);
  if (!item.at("/publication")) return;
  const std::string state = item.text_at("/publication/state");
  out.block(fmt::format("Its publication is item {}, which {} {}.", item.text_at("/publication/id"),
                        state == "failed" ? "has" : "is", state),
            margin, state == "failed" ? tone::red : tone::plain);
  out.block(gist_of(item.text_at("/publication/error")), std::string{margin} + "  | ", tone::red);
}

std::string last_line_of(const std::string& text) {
  return text.substr(text.rfind('\n') + 1);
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
  for (const json_view& item : reply.elements_at("/items"))
    rows.push_back({item.text_at("/id"), state_of(item), item.text_at("/lane"), item.text_at("/key"),
                    subject_of(item), head_of(item), item.text_at("/attempts"),
                    age_at(item, "/received_at")});
  if (rows.empty())
    out.line({"No items."});
  else
    out.table({">ID", "STATE", "LANE", "KEY", "EVENT", "HEAD", ">ATTEMPTS", ">ARRIVED"}, rows);
  if (const std::string next = reply.text_at("/next"); !next.empty())
    out.line({{"For older ones, add --cursor " + next, tone::faint}});
}

void draw_item(page& out, const json_view& item) {
  out.line({{"Item " + item.text_at("/id") + ' ', tone::bold}, state_of(item)});
  draw_explanations(out, item, "", "");
  // The margin keeps an error's lines from passing for fields.
  if (item.text_at("/state") != "completed") out.block(item.text_at("/error"), "  | ", tone::red);
  if (item.at("/output_attempts"))
    out.line({{fmt::format("`headway logs {}` prints its output.", item.text_at("/id")), tone::faint}});
  out.line();
  std::vector<std::pair<std::string, cell>> facts;
  for (const std::string name : {"lane",
                                 "key",
                                 "event",
                                 "action",
                                 "role",
                                 "work",
                                 "group",
                                 "priority_ms",
                                 "lock",
                                 "once",
                                 "source",
                                 "delivery_id",
                                 "version",
                                 "head",
                                 "before",
                                 "last_completed_head",
                                 "ref",
                                 "base",
                                 "sender",
                                 "fork",
                                 "received_at",
                                 "attempts",
                                 "worker",
                                 "lease_revision",
                                 "claim_generation",
                                 "run_id",
                                 "run_attempt",
                                 "legacy_key",
                                 "subject",
                                 "from_item",
                                 "url"})
    facts.emplace_back(name, item.text_at('/' + name));
  out.facts(facts);
  out.line();
  std::vector<row> history;
  for (const json_view& step : item.elements_at("/history"))
    history.push_back({step.text_at("/at"), state_of(step), step.text_at("/cause"), step.text_at("/worker"),
                       step.text_at("/by"), last_line_of(step.text_at("/note"))});
  if (const std::string first = item.text_at("/history/0/cause"); first != "arrived" && first != "imported")
    out.line({{"Its earlier changes are not kept.", tone::faint}});
  out.table({"TIME", "STATE", "CAUSE", "WORKER", "BY ITEM", "NOTE"}, history);
}

void draw_change(page& out, const json_view& item) {
  if (item.text_at("/state") == "processing")
    out.line({"Item " + item.text_at("/id") + " is cancelled. It fails once its worker has stopped."});
  else
    out.line({"Item " + item.text_at("/id") + " is now ", state_of(item), "."});
  if (item.text_at("/why/code") == "covered")
    out.line({{item.text_at("/why/text") + " To run it regardless, add --force.", tone::yellow}});
  else if (item.text_at("/state") == "pending")
    out.block(words({item.text_at("/why/text"), item.text_at("/kept/text")}), "", tone::faint);
}

void draw_lineage(page& out, const json_view& reply) {
  out.line({{reply.text_at("/key"), tone::bold}, " in lane " + reply.text_at("/lane")});
  if (!reply.text_at("/next").empty())
    out.line({{"Older items are left out; `headway items --key KEY` lists them all.", tone::faint}});

  // Oldest first, so that the latest is nearest to the prompt.
  const std::vector<json_view> items = reply.elements_at("/items");
  const std::string focus = reply.text_at("/focus/id");
  const auto draw = [&](const json_view& item) {
    const std::string id = item.text_at("/id");
    const bool ran = item.text_at("/state") == "completed" || item.text_at("/state") == "failed";
    out.line();
    out.line({{id == focus ? "> " : "  ", tone::bold},
              state_of(item),
              {' ' + words({subject_of(item), head_of(item)}), tone::bold},
              {fmt::format("  item {}, arrived {}{}", id, age_at(item, "/received_at"),
                           ran ? ", ended " + age_at(item, "/changed_at") : ""),
               tone::faint}});
    const std::string why = item.text_at("/why/code");
    const bool moot = why == "superseded" || why == "covered" || why == "bot_away";
    draw_explanations(out, item, "    ", moot ? "" : gist_of(item.text_at("/error")));
  };
  const bool listed = std::ranges::any_of(items, [&](const auto& x) { return x.text_at("/id") == focus; });
  if (!listed && !focus.empty()) draw(*reply.at("/focus"));
  for (const json_view& item : items | std::views::reverse) draw(item);
  const std::vector<json_view> ignored = reply.elements_at("/ignored");
  if (!ignored.empty()) out.line();
  for (const json_view& trace : ignored | std::views::reverse) draw_ignored(out, trace);
  if (const std::string gap = downtime_in(reply); !gap.empty()) {
    out.line();
    out.line({{"Is a later push missing? " + gap, tone::yellow}});
  }
}

}  // namespace headway::terminal
