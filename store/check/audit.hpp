// Verifies a store. Items, bodies, lineages and aliases are the truth; indexes and counts follow from them.
// It takes memory for a batch of rows, and for a few words per body. All of it throws `failure`.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "store/backend/backend.hpp"
#include "store/copy.hpp"

namespace headway::store {

struct finding {
  std::string what;       ///< For people. It may quote a sender's text.
  std::vector<row> mend;  ///< The rows that put it right.
};

using finding_sink = std::function<void(finding)>;

/// Reports all that is wrong. One damaged record usually shows in what depends on it too.
void audit(snapshot& store, const finding_sink& found, meter& progress);

/// Drops what is unreadable, and rebuilds indexes and counts. The loader must be the store's own: only
/// tables that were just written are sure to be in order.
void mend(backend& store, loader& changes, meter& progress);

/// A serial above all that were ever drawn, by any copy of a store, as long as the clock is right: none
/// draws a million a second. It stays exact in JSON, below 2^53, until the year 2255.
[[nodiscard]] std::int64_t serial_beyond_all();

}  // namespace headway::store
