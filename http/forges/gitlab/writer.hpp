#pragma once

#include <memory>

#include "http/forges/forge_writer.hpp"

namespace headway::http {

[[nodiscard]] std::unique_ptr<forge_writer> make_gitlab_writer(api_caller calls);

}  // namespace headway::http
