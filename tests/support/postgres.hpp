// A real PostgreSQL on loopback.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tests/support/program.hpp"
#include "tests/support/temp_folder.hpp"

namespace headway::test {

inline constexpr std::string_view database_password = "test-password-0123456789";

/// Ready once constructed, and stopped when it goes. Under root it runs as the user `postgres`.
class postgres {
public:
  postgres();
  ~postgres();
  postgres(const postgres&) = delete;
  postgres& operator=(const postgres&) = delete;

  /// The URL of a new, empty database, for its owner, who is no superuser. `options` follow its name.
  [[nodiscard]] std::string new_database(std::string_view options = {});

  /// For the superuser.
  [[nodiscard]] std::string admin_url() const { return url_of("postgres", "postgres"); }

  /// Ends it as a crash would.
  void stop();
  /// On the same data and port.
  void start();

  /// Stops all its processes where they are, so that connections stay open and unanswered.
  void freeze();
  void thaw();

private:
  [[nodiscard]] std::string url_of(std::string_view user, std::string_view database) const;
  [[nodiscard]] bool try_start();

  temp_folder folder_;
  int port_ = 0;
  int databases_ = 0;
  std::unique_ptr<program> process_;
  std::vector<pid_t> frozen_;
};

/// One for the whole test program, for tests that leave it running.
[[nodiscard]] postgres& shared_postgres();

/// What `psql` prints for the statement, with `|` between columns and no final line break. Throws if it
/// fails.
std::string sql(const std::string& url, const std::string& statement);

/// The setting `store` for a new store: empty, for LMDB, unless `HEADWAY_TEST_STORE` is `postgres`.
[[nodiscard]] std::string chosen_store();

}  // namespace headway::test
