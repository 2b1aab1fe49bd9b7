// The environment of a command.
#pragma once

#include "http/json/view.hpp"
#include "tools/headway/worker/loop/masking.hpp"
#include "tools/headway/worker/process/process.hpp"
#include "tools/headway/worker/settings.hpp"

namespace headway::worker {

/// Our own variables, without those that hold Headway's secrets.
[[nodiscard]] environment inherited_variables(const own_secrets& secrets);

/// Masks Headway's secrets, and those of our variables whose names say that they are secret.
[[nodiscard]] secret_mask mask_for(const own_secrets& secrets);

/// Adds `HEADWAY_ID` and the like. They are empty where the item has no such field, so that a script under
/// `set -u` need not care.
void describe_item(const http::json_view& item, environment& variables);

}  // namespace headway::worker
