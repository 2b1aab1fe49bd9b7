// Only this knows where the checkout is, so that every other object is the same in any checkout.
#pragma once

#include <string>
#include <string_view>

namespace headway::test {

/// The whole path of a file in the checkout, such as `docs/openapi.yaml`.
[[nodiscard]] std::string in_source(std::string_view path);

/// The whole path of something that was built, such as `headway`.
[[nodiscard]] std::string in_build(std::string_view path);

}  // namespace headway::test
