#include "store/postgres/sql/connection.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <libpq-fe.h>
#include <poll.h>
#include <sys/socket.h>

#include "store/base/log.hpp"

namespace headway::store::postgres {
namespace {

constexpr int binary_format = 1;
constexpr int oldest_server_version = 14'00'00;

// A database, a role or a URL may have set any of these otherwise. One that the server does not know is left
// out. It is a warning that tells of a commit which was not replicated. Every statement goes by a primary
// key, and must not keep a plan that was made for an empty table.
constexpr const char* session_settings = R"(
select set_config(name, value, false) from (values
  ('application_name', $1::text),
  ('statement_timeout', $2::text),
  ('client_min_messages', 'warning'),
  ('search_path', 'pg_catalog'),
  ('standard_conforming_strings', 'on'),
  ('exit_on_error', 'off'),
  ('lock_timeout', '0'),
  ('transaction_timeout', '0'),
  ('idle_in_transaction_session_timeout', '0'),
  ('idle_session_timeout', '0'),
  ('tcp_keepalives_idle', '10'),
  ('default_transaction_isolation', 'read committed'),
  ('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on')),
  ('plan_cache_mode', 'force_generic_plan'),
  ('enable_indexscan', 'on'),
  ('enable_nestloop', 'on'),
  ('enable_seqscan', 'off'),
  ('enable_bitmapscan', 'off'),
  ('max_parallel_workers_per_gather', '0'),
  ('jit', 'off')) as wanted (name, value)
where current_setting(name, true) is not null)";

/// A wait for a replica that is cancelled ends in a mere warning, in the server's language, and then
/// succeeds.
void hear_notice(void* unreplicated, const PGresult* notice) {
  spdlog::debug("PostgreSQL says: {}", one_line(PQresultErrorMessage(notice)));
  if (one_line(PQresultErrorField(notice, PG_DIAG_SOURCE_FUNCTION)) == "SyncRepWaitForLSN")
    *static_cast<bool*>(unreplicated) = true;
}

/// Only the primary message is repeated, because the details may quote a row.
[[noreturn]] void throw_refusal(const std::string& database_name, const reply& refused) {
  const std::string code = one_line(PQresultErrorField(refused.get(), PG_DIAG_SQLSTATE));
  const char* const primary = PQresultErrorField(refused.get(), PG_DIAG_MESSAGE_PRIMARY);
  const std::string message = fmt::format(
      "{}: {}", database_name, one_line(primary != nullptr ? primary : PQresultErrorMessage(refused.get())));
  const bool lasting = code.starts_with("42") || code.starts_with("3F");  // Access, or a missing object.
  if (lasting) throw failure{message};
  throw outage{message, code};
}

}  // namespace

connection::connection(const database& to, const session_options& options)
    : database_name_{to.name()},
      patience_{options.patience},
      raw_{options.cut.stop_requested() ? throw outage{to.name() + ": this node's claim has ended"}
                                        : to.connect()},
      socket_{::fcntl(PQsocket(raw_.get()), F_DUPFD_CLOEXEC, 0)},
      on_cut_{options.cut, [this] { ::shutdown(socket_.get(), SHUT_RDWR); }} {
  if (!socket_) throw outage{to.name() + ": too many files are open"};
  if (PQserverVersion(raw_.get()) < oldest_server_version)
    throw failure{to.name() + " is older than PostgreSQL 14, which Headway needs"};
  PQsetNoticeReceiver(raw_.get(), hear_notice, &unreplicated_);
  expect(PQsetnonblocking(raw_.get(), 1) == 0 && PQenterPipelineMode(raw_.get()));
  run({session_settings, {options.name, std::to_string(patience_.count())}});
}

std::vector<reply> connection::run(std::span<const statement> batch) {
  send(batch);
  return receive();
}

reply connection::run(const statement& one) {
  return std::move(run(std::span{&one, 1}).front());
}

void connection::send(std::span<const statement> batch) {
  for (const statement& each : batch) prepare(each.sql);
  for (const statement& each : batch) {
    std::vector<const char*> values;
    std::vector<int> lengths;
    for (const std::string& parameter : each.parameters) {
      values.push_back(parameter.data());
      lengths.push_back(static_cast<int>(parameter.size()));
    }
    const std::vector<int> formats(values.size(), binary_format);
    expect(PQsendQueryPrepared(raw_.get(), prepared_.at(each.sql).c_str(), static_cast<int>(values.size()),
                               values.data(), lengths.data(), formats.data(), binary_format));
  }
  expect(PQpipelineSync(raw_.get()));
}

bool connection::settle() {
  try {
    receive();
  } catch (const failure&) {
    return false;
  }
  // A server that has ended the session has said why, and then closed it: that takes two reads.
  for (int read = 0; read < 2; ++read)
    if (PQconsumeInput(raw_.get()) == 0) return false;
  return true;
}

void connection::prepare(const std::string& sql) {
  if (prepared_.contains(sql)) return;
  std::string name = fmt::format("headway_{}", prepared_.size());
  expect(PQsendPrepare(raw_.get(), name.c_str(), sql.c_str(), 0, nullptr) && PQpipelineSync(raw_.get()));
  receive();
  prepared_.emplace(sql, std::move(name));
}

std::vector<reply> connection::receive() {
  std::vector<reply> replies;
  for (bool after_result = false;;) {
    while (PQisBusy(raw_.get()) != 0) await_server();
    reply next{PQgetResult(raw_.get())};
    // A null ends each statement's results. One more means that no more will come.
    if (next.get() == nullptr) expect(after_result);
    after_result = next.get() != nullptr;
    if (!after_result) continue;
    if (PQresultStatus(next.get()) == PGRES_PIPELINE_SYNC) break;
    replies.push_back(std::move(next));
  }
  for (const reply& each : replies)
    if (PQresultStatus(each.get()) == PGRES_FATAL_ERROR) throw_refusal(database_name_, each);
  if (std::exchange(unreplicated_, false))
    throw outage{database_name_ + ": a commit may not have reached the synchronous replica"};
  return replies;
}

void connection::await_server() {
  const int unsent = PQflush(raw_.get());
  expect(unsent >= 0);
  // While it sends, libpq also reads, and may by now have all that is awaited.
  if (PQisBusy(raw_.get()) == 0) return;
  pollfd wanted{.fd = socket_.get(), .events = static_cast<short>(unsent > 0 ? POLLIN | POLLOUT : POLLIN)};
  if (::poll(&wanted, 1, static_cast<int>(patience_.count())) == 0)
    throw outage{fmt::format("{}: no answer within {}", database_name_, format_duration(patience_))};
  expect(PQconsumeInput(raw_.get()));
}

void connection::expect(int succeeded) const {
  if (succeeded == 0)
    throw outage{
        fmt::format("{}: the connection was lost: {}", database_name_, one_line(PQerrorMessage(raw_.get())))};
}

}  // namespace headway::store::postgres
