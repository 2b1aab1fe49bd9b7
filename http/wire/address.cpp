#include "http/wire/address.hpp"

#include <boost/asio/ip/address.hpp>
#include <fmt/core.h>

#include "store/base/text.hpp"

namespace headway::http {
namespace {

std::string_view without_brackets(std::string_view host) {
  return host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host;
}

}  // namespace

std::optional<address> parse_address(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const std::string_view written = text.substr(0, colon);
  address where{.host = std::string{without_brackets(written)}};
  const bool bracketed = where.host.size() != written.size();
  if (where.host.empty() || where.host.contains(':') != bracketed ||
      where.host.find_first_of("/[] ") != std::string::npos)
    return std::nullopt;
  const auto port = whole_number<std::uint16_t>(text.substr(colon + 1));
  if (!port) return std::nullopt;
  where.port = *port;
  return where;
}

std::string to_string(const address& where) {
  if (where.host.contains(':')) return fmt::format("[{}]:{}", where.host, where.port);
  return fmt::format("{}:{}", where.host, where.port);
}

bool is_loopback(std::string_view host) {
  boost::system::error_code error;
  const auto ip = boost::asio::ip::make_address(without_brackets(host), error);
  return error ? lower_case(host) == "localhost" : ip.is_loopback();
}

}  // namespace headway::http
