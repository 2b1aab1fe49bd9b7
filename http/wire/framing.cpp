#include "http/wire/framing.hpp"

#include <boost/beast/core/string.hpp>

#include "http/wire/problem.hpp"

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

bool has_body(const response& reply) {
  return reply.status != 204 && reply.status != 304;
}

std::string head_of(const response& reply, bool keep_alive, int version) {
  std::string head;
  head.reserve(256);
  head.append("HTTP/1.1 ").append(std::to_string(reply.status)).append(" ");
  head.append(reason_phrase(reply.status)).append("\r\n");
  if (!keep_alive) head += "Connection: close\r\n";
  if (keep_alive && version < 11) head += "Connection: keep-alive\r\n";
  append_headers(head, reply.headers, has_body(reply) ? std::optional{reply.body.size()} : std::nullopt);
  return head;
}

}  // namespace headway::http
