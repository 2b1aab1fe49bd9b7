#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "store/base/enums.hpp"

namespace headway {

BOOST_DEFINE_ENUM_CLASS(body_format, json, form)

using header_list = std::vector<std::pair<std::string, std::string>>;

/// A request's body as it arrived, with the provider's headers that a bot needs. Never a secret.
struct body {
  body_format format = body_format::json;
  header_list headers;
  std::string bytes;
};

/// A body compressed and sealed for the store. The thread that received it pays for that, so that
/// the writer does not.
struct packed_body {
  std::shared_ptr<const std::string> record;
  std::size_t size = 0;  ///< Before compression.
};

}  // namespace headway
