// LMDB writes a path of pages for each row with a random key, and an item has four such rows. The
// journal takes that off the way to an answer. It appends them, in the same commit, to pages of its
// own, and keeps them in memory. Once there are many, later commits each carry a sorted slice of them
// into their tables, where neighbours share a page, and then the journal's pages are erased.
//
// Opening reads the journal back. Carrying a row again does no harm, so a crash at any point is safe.
#pragma once

#include <memory>

#include "store/backend/backend.hpp"

namespace headway::store {

/// The same tables and promises, with cheaper writes. `mode` is how `tables` was opened.
/// Closing it empties the journal, if there is room for that. Throws `failure`.
[[nodiscard]] std::unique_ptr<backend> with_journal(std::unique_ptr<backend> tables, open_mode mode);

}  // namespace headway::store
