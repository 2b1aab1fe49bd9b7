#pragma once

#include <memory>
#include <string>
#include <vector>

#include "store/backend/backend.hpp"

struct pg_conn;

namespace headway::store::postgres {

/// A failure that may pass by itself: the database is away or slow, or the leader lock has moved on.
struct outage : failure {
  explicit outage(const std::string& message, std::string code = {})
      : failure{message}, sqlstate{std::move(code)} {}

  std::string sqlstate;  ///< If it was the server that refused.
};

using raw_connection = std::unique_ptr<pg_conn, void (*)(pg_conn*)>;

/// Where a database is. Only libpq ever sees the URL, which may hold a password.
class database {
public:
  /// Throws `failure` for a URL that libpq cannot read, or would misread.
  explicit database(std::string url);

  /// For messages: `postgresql://HOST:PORT/DATABASE`.
  [[nodiscard]] const std::string& name() const { return name_; }

  /// Those in the URL, decoded.
  [[nodiscard]] std::vector<std::string> passwords() const;

  /// Whether a server takes connections there, whatever it then thinks of ours.
  [[nodiscard]] bool is_up() const;

  /// To the first of its hosts that takes writes. Throws `outage`.
  [[nodiscard]] raw_connection connect() const;

private:
  std::string url_;
  std::string name_;
};

/// A message of libpq's, which may have several lines, fit for one line of a log.
[[nodiscard]] std::string one_line(const char* message);

}  // namespace headway::store::postgres
