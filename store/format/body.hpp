#pragma once

#include <string_view>

#include "store/model/body.hpp"

namespace headway {

[[nodiscard]] packed_body pack_body(std::string_view bytes, body_format format = body_format::json,
                                    const header_list& headers = {});

/// `key` is that of its row, once it has been stored. Throws `store::damaged`.
[[nodiscard]] body unpack_body(std::string_view record, std::string_view key = {});

}  // namespace headway
