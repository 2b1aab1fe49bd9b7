#include "http/wire/framing.hpp"

#include <boost/beast/core/string.hpp>

namespace headway::http {
namespace {

void append_on_one_line(std::string& head, std::string_view text) {
  for (const char c : text) head += static_cast<unsigned char>(c) < 0x20 || c == 0x7f ? ' ' : c;
}

}  // namespace

void append_headers(std::string& head, const header_list& headers, std::optional<std::size_t> length) {
  using boost::beast::iequals;
  for (const auto& [name, value] : headers) {
    if (iequals(name, "Content-Length") || iequals(name, "Transfer-Encoding") ||
        iequals(name, "Connection") || iequals(name, "Host"))
      continue;
    append_on_one_line(head, name);
    head += ": ";
    append_on_one_line(head, value);
    head += "\r\n";
  }
  if (length) head.append("Content-Length: ").append(std::to_string(*length)).append("\r\n");
  head += "\r\n";
}

}  // namespace headway::http
