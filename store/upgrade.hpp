#pragma once

#include "store/backend/backend.hpp"

namespace headway::store {

/// Brings a store to this release's format, in bounded memory. One that is current costs a read.
/// It may be cut off at any point: the next call goes on. Throws `failure`.
void upgrade(backend& store);

/// The same for a store that is about to serve. It sets up one that is new. It refuses one that is newer,
/// incomplete or has lost its sequence, and then writes nothing. Also throws `damaged`.
void prepare(backend& store);

}  // namespace headway::store
