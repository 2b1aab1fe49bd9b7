// The browser console's static files, which the build embeds from `page/`.
#pragma once

#include <optional>

#include "http/wire/message.hpp"

namespace headway::http {

/// The answer to a GET of `/` or of a file under `/console/`; nothing for any other request. The
/// files hold no data and need no token: the page gets all that it shows from the API.
[[nodiscard]] std::optional<response> console_file(const request& asked);

}  // namespace headway::http
