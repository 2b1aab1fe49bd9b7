#pragma once

#include <functional>
#include <span>
#include <stop_token>
#include <string>
#include <unordered_map>
#include <vector>

#include "store/base/descriptor.hpp"
#include "store/base/time.hpp"
#include "store/postgres/sql/database.hpp"
#include "store/postgres/sql/values.hpp"

namespace headway::store::postgres {

/// Its text is one of a fixed few, which a connection prepares once. Values go in the parameters.
struct statement {
  std::string sql;
  std::vector<std::string> parameters;
};

struct session_options {
  std::string name = "headway";                  ///< As `pg_stat_activity` shows it.
  duration patience = std::chrono::seconds{30};  ///< For the server's next byte, and for a statement.
  std::stop_token cut;                           ///< Ends the session at once, from any thread.
};

/// A session in pipeline mode, for one thread at a time. It throws `outage`, or a plain `failure`
/// for what only an administrator can mend, such as a missing privilege.
class connection {
public:
  connection(const database& to, const session_options& options);

  /// One round trip, and one transaction unless one is open. After an error with an `sqlstate`, the
  /// session can go on.
  std::vector<reply> run(std::span<const statement> batch);
  reply run(const statement& one);

  /// Sends statements whose results nobody waits for. `settle` must come next.
  void send(std::span<const statement> batch);

  /// Waits for what was sent, and says whether that worked and the session is still there.
  [[nodiscard]] bool settle();

private:
  void prepare(const std::string& sql);
  std::vector<reply> receive();
  void await_server();
  void expect(int succeeded) const;

  std::string database_name_;
  duration patience_;
  bool unreplicated_ = false;  ///< The server has said so of the latest commit.
  raw_connection raw_;
  descriptor socket_;  ///< A copy, since libpq may close its own while another thread cuts the session.
  std::stop_callback<std::function<void()>> on_cut_;
  std::unordered_map<std::string, std::string> prepared_;  ///< The name of each text.
};

}  // namespace headway::store::postgres
