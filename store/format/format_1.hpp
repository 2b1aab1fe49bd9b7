#pragma once

#include "store/model/item.hpp"

namespace headway::store {

/// Format 1 did not record which events are pushes, but their names and keys tell. An item that has
/// those facts already is left as it is.
void infer_added_facts(item& x);

}  // namespace headway::store
