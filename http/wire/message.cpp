#include "http/wire/message.hpp"

#include <strings.h>

namespace headway::http {

std::optional<std::string_view> find_header(const header_list& headers, std::string_view name) {
  for (const auto& [field, value] : headers)
    if (field.size() == name.size() && strncasecmp(field.c_str(), name.begin(), name.size()) == 0)
      return value;
  return std::nullopt;
}

}  // namespace headway::http
