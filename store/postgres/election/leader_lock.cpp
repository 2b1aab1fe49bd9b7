#include "store/postgres/election/leader_lock.hpp"

#include <array>

#include "store/postgres/election/leadership.hpp"
#include "store/postgres/sql/schema.hpp"

namespace headway::store::postgres {
namespace {

/// An answer that takes longer comes too late to keep the leader lock.
constexpr duration lock_timeout = leader_period * 5 / 6;

constexpr const char* forget_lost_nodes = R"(
delete from headway.nodes where advertise in (
  select advertise from headway.nodes where seen_at < now() - interval '1 hour' for update skip locked))";

constexpr const char* read_claim = R"(
select epoch, holder, advertise, (expires_at <= clock_timestamp())::int::bigint from headway.claim)";

constexpr const char* read_nodes = R"(
select id, advertise, version, (extract(epoch from started_at) * 1e6)::bigint,
       greatest(0, extract(epoch from clock_timestamp() - seen_at) * 1e3)::bigint
from headway.nodes where seen_at > now() - interval '1 hour' order by advertise limit 1000)";

constexpr const char* say_present = R"(
insert into headway.nodes values ($1, $2, $3, to_timestamp($4::bigint / 1e6), clock_timestamp())
on conflict (advertise) do update
set id = excluded.id, version = excluded.version, started_at = excluded.started_at, seen_at = excluded.seen_at)";

// A node that froze in the middle of a commit would hold its locks for as long as it stayed frozen, and
// no timeout of the server's runs while that waits for the rest of a pipeline.
constexpr const char* end_old_sessions = R"(
select pg_terminate_backend(pid) from pg_stat_activity, headway.claim
where datname = current_database() and usename = session_user and application_name = $2::text || epoch
  and (expires_at <= clock_timestamp() or holder = $1))";

constexpr const char* take_claim = R"(
update headway.claim set epoch = epoch + 1, holder = $1, advertise = $2,
  expires_at = clock_timestamp() + $3::bigint * interval '1 ms'
where expires_at <= clock_timestamp() or holder = $1 returning epoch)";

constexpr const char* renew_claim = R"(
update headway.claim set expires_at = clock_timestamp() + $3::bigint * interval '1 ms'
where holder = $1 and epoch = $2 returning epoch)";

}  // namespace

leader_lock::leader_lock(const database& at, member self)
    : session_{at, {.name = "headway node", .patience = lock_timeout}}, self_{std::move(self)} {
  create_schema(session_);
  check_schema(session_, at);
  session_.run({forget_lost_nodes});
}

members leader_lock::attend() {
  const std::string started = bigint(self_.started_at.time_since_epoch().count());
  const std::vector<reply> replies = session_.run(std::array<statement, 3>{
      {{say_present, {self_.advertise, self_.id, self_.version, started}}, {read_claim}, {read_nodes}}});
  const reply& active = replies.at(1);
  const reply& nodes = replies.at(2);
  members out{{active.number(0, 0), active.text(0, 1), active.text(0, 2), active.number(0, 3) != 0}};
  for (int row = 0; row < nodes.rows(); ++row)
    out.nodes.push_back({nodes.text(row, 0), nodes.text(row, 1), nodes.text(row, 2),
                         time_point{time_point::duration{nodes.number(row, 3)}},
                         duration{nodes.number(row, 4)}});
  return out;
}

void leader_lock::leave() {
  session_.run({"delete from headway.nodes where id = $1", {self_.id}});
}

std::optional<std::int64_t> leader_lock::take() {
  session_.run({end_old_sessions, {self_.id, epoch_session_prefix}});
  const reply taken = session_.run({take_claim, {self_.id, self_.advertise, bigint(leader_period.count())}});
  return taken.rows() > 0 ? std::optional{taken.number(0, 0)} : std::nullopt;
}

bool leader_lock::renew(std::int64_t epoch) {
  return session_.run({renew_claim, {self_.id, bigint(epoch), bigint(leader_period.count())}}).rows() > 0;
}

void leader_lock::release() {
  session_.run({"update headway.claim set expires_at = '-infinity' where holder = $1", {self_.id}});
}

}  // namespace headway::store::postgres
