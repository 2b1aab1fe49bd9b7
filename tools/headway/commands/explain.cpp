#include "actors/rules/explain.hpp"

#include <algorithm>
#include <memory>
#include <ranges>

#include <fmt/core.h>

#include "tools/headway/terminal/session.hpp"

namespace headway::commands {
namespace {

struct explain_arguments {
  std::string wanted, lane;
  std::int64_t limit = 20;
};

/// With all that may explain it.
std::string why_nothing_matches(terminal::session& api, const http::json_view& found,
                                const std::string& wanted) {
  const std::string commit = found.text_at("/commit");
  std::string text =
      commit.empty()
          ? fmt::format(
                "nothing matches \"{}\"\nA pull request is named as owner/repo#7. If the name is right, "
                "its webhook never arrived, was refused, or is past the lane's retention.",
                wanted)
          : fmt::format(
                "no item has the commit {}\nIts webhook never arrived, was refused, or is past the lane's "
                "retention. Of several commits that are pushed together, only the last has one.",
                rules::short_head(commit));
  const std::string refusals = terminal::refusals_in(*api->get("/v1/turned-away"));
  text += refusals.empty() ? "\nNo webhook has been refused since the server started." : refusals;
  if (const std::string gap = terminal::downtime_in(found); !gap.empty()) text += '\n' + gap;
  return text;
}

/// A lineage that matches tells of its own.
void draw_ignored_elsewhere(terminal::page& out, const http::json_view& found) {
  const std::vector<http::json_view> matches = found.elements_at("/matches");
  const std::vector<http::json_view> ignored = found.elements_at("/ignored");
  for (const http::json_view& trace : ignored | std::views::reverse) {
    const auto is_its_own = [&](const http::json_view& match) {
      return match.text_at("/item/lane") == trace.text_at("/lane") &&
             match.text_at("/item/key") == trace.text_at("/key");
    };
    if (std::ranges::any_of(matches, is_its_own)) continue;
    if (out.lines().empty() && !matches.empty()) out.line();
    terminal::draw_ignored(out, trace);
  }
}

void draw_the_rest(terminal::page& out, const http::json_view& found) {
  draw_ignored_elsewhere(out, found);
  if (found.boolean_at("/more") != true) return;
  out.line();
  out.line({{"More lineages match. Name the repository, or add --lane.", terminal::tone::faint}});
}

void explain_matches(terminal::session& api, const explain_arguments& given) {
  const client::document found =
      api->get("/v1/search" + client::query({{"q", given.wanted}, {"lane", given.lane}}));
  const std::vector<http::json_view> matches = found->elements_at("/matches");
  for (const http::json_view& match : matches) {
    const std::string which =
        client::query({{"key", match.text_at("/item/key")},
                       {"item", match.text_at("/by") == "key" ? "" : match.text_at("/item/id")},
                       {"limit", std::to_string(given.limit)}});
    if (&match != matches.data() && !api.json()) fmt::print("\n");
    if (!api.json() && match.text_at("/by") == "delivery_id" && match.at("/item/absorbed") &&
        match.text_at("/item/delivery_id") != given.wanted)
      fmt::print("That delivery made no item of its own. It was a duplicate of item {}.\n",
                 match.text_at("/item/id"));
    api.show(*api->get(client::lane_path(match.text_at("/item/lane"), "/lineage") + which),
             terminal::draw_lineage);
  }
  const std::vector<http::json_view> ignored = found->elements_at("/ignored");
  if (!api.json() || (matches.empty() && !ignored.empty())) api.show(*found, draw_the_rest);
  // That a label was ignored does not say what became of the push.
  const auto explains = [&](const http::json_view& trace) {
    return trace.boolean_at("/push") == true || trace.text_at("/delivery_id") == given.wanted;
  };
  if (matches.empty() && std::ranges::none_of(ignored, explains))
    throw cli::failure{why_nothing_matches(api, *found, given.wanted)};
}

}  // namespace

cli::command explain_command() {
  const auto given = std::make_shared<explain_arguments>();
  return terminal::with_session(
      {.name = "explain",
       .group = "Inspect",
       .summary =
           "Say why a push has or has not run.\n"
           "Tells each matching lineage's story: what ran, what was superseded, and what waits for what.",
       .examples = "headway explain acme/app#7\n"
                   "headway explain https://github.com/acme/app/pull/7\n"
                   "headway explain \"$(git rev-parse HEAD)\"",
       .options = {{"key", "KEY",
                    "A key, owner/repo#7, a pull request's URL, the start of a commit hash, a delivery id or "
                    "an item id.",
                    &given->wanted, true},
                   {"--lane", "LANE", "Look only in this lane.", &given->lane},
                   {"--limit", "N", "How many of a lineage's latest items. Default 20.", &given->limit}}},
      [given](terminal::session& api) { explain_matches(api, *given); });
}

}  // namespace headway::commands
