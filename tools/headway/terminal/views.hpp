// Each draws one reply of the API on a page.
#pragma once

#include "tools/headway/terminal/fields.hpp"
#include "tools/headway/terminal/page.hpp"

namespace headway::terminal {

/// `GET /v1/lanes`
void draw_lanes(page& out, const json_view& reply);

/// `GET /v1/lanes/{lane}`: what keeps its work from running, a sentence for each.
[[nodiscard]] std::vector<std::string> obstacles_in(const json_view& lane);

/// `GET /v1/nodes`; nothing for a server that stands alone.
void draw_nodes(page& out, const json_view& reply);

/// `GET /v1/server`: how each source's recovery fares.
void draw_sources(page& out, const json_view& reply);
/// `GET /v1/turned-away`: the refusals that somebody should still look into.
void draw_refusals(page& out, const json_view& reply);
/// The same with all of them, as lines that each begin with a line break.
[[nodiscard]] std::string refusals_in(const json_view& reply);
/// One of a reply's `ignored`.
void draw_ignored(page& out, const json_view& trace);
/// The latest in a reply's `downtime`, as a sentence. Empty if it has none.
[[nodiscard]] std::string downtime_in(const json_view& reply);
/// `GET /v1/items`
void draw_items(page& out, const json_view& reply);

/// An item, with its explanations if it has them.
void draw_item(page& out, const json_view& item);

/// The same, in a line or two, after an action on it.
void draw_change(page& out, const json_view& item);
/// `GET /v1/lanes/{lane}/lineage`
void draw_lineage(page& out, const json_view& reply);

/// `GET /v1/actors`, with the state of those that have one.
void draw_actors(page& out, const json_view& reply);

}  // namespace headway::terminal
