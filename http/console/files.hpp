// The browser console's static files and the API's description, which the build embeds.
#pragma once

#include <optional>

#include "http/wire/message.hpp"

namespace headway::http {

/// The answer to a GET of `/`, `/openapi.yaml` or a file under `/console/`; nothing for any other
/// request. The files hold no data and need no token: the page gets all that it shows from the API.
[[nodiscard]] std::optional<response> console_file(const request& asked);

}  // namespace headway::http
