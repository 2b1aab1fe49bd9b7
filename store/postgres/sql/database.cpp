#include "store/postgres/sql/database.hpp"

#include <array>
#include <map>
#include <sstream>

#include <fmt/core.h>
#include <libpq-fe.h>

#include "store/base/text.hpp"

namespace headway::store::postgres {
namespace {

/// The URL stands in for `dbname`. It overrides what comes before it, and not what follows.
template <class Call>
auto with_defaults(const std::string& url, Call call) {
  const std::array names{
      "connect_timeout",      "keepalives_idle", "keepalives_interval", "tcp_user_timeout",
      "target_session_attrs", "dbname",          "client_encoding",     static_cast<const char*>(nullptr)};
  const std::array values{"2", "10", "2", "15000", "read-write", url.c_str(), "UTF8", names.back()};
  return call(names.data(), values.data(), 1);
}

std::map<std::string, std::string> parts_of(const std::string& url) {
  // libpq's own complaint is not asked for, since it quotes the URL.
  const std::unique_ptr<PQconninfoOption, decltype(&PQconninfoFree)> parsed{
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree};
  if (!parsed)
    throw failure{
        "the store's URL is not postgresql://USER:PASSWORD@HOST:PORT/DATABASE?NAME=VALUE, or has a parameter "
        "that libpq does not know; percent-encode any of @ / % & in a password"};
  std::map<std::string, std::string> parts;
  for (const PQconninfoOption* each = parsed.get(); each->keyword != nullptr; ++each)
    if (each->val != nullptr) parts[each->keyword] = each->val;
  return parts;
}

}  // namespace

database::database(std::string url) : url_{std::move(url)} {
  auto parts = parts_of(url_);
  // These would be the rest of a password, which libpq's messages would then repeat.
  if (parts["host"].find('@', 1) != std::string::npos || parts["dbname"].contains('@') ||
      parts["port"].find_first_not_of("0123456789,") != std::string::npos)
    throw failure{
        "the store's URL has a port that is no number, or a second @; in a password, write @ as %40 and / as "
        "%2F"};
  name_ = printable(fmt::format("postgresql://{}{}{}/{}", parts["host"], parts["port"].empty() ? "" : ":",
                                parts["port"], parts["dbname"]));
}

std::vector<std::string> database::passwords() const {
  auto parts = parts_of(url_);
  return {parts["password"], parts["sslpassword"]};
}

bool database::is_up() const {
  const PGPing answer = with_defaults(url_, PQpingParams);
  return answer != PQPING_NO_RESPONSE && answer != PQPING_REJECT;
}

raw_connection database::connect() const {
  raw_connection made{with_defaults(url_, PQconnectdbParams), PQfinish};
  if (PQstatus(made.get()) != CONNECTION_OK)
    throw outage{fmt::format("{}: {}", name_, one_line(PQerrorMessage(made.get())))};
  return made;
}

std::string one_line(const char* message) {
  std::istringstream words{message != nullptr ? message : ""};
  std::string line;
  for (std::string word; words >> word;) line += (line.empty() ? "" : " ") + word;
  return printable(line);
}

}  // namespace headway::store::postgres
