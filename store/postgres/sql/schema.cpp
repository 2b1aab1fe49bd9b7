#include "store/postgres/sql/schema.hpp"

#include <array>

#include <fmt/core.h>

#include "store/postgres/sql/item_columns.hpp"

namespace headway::store::postgres {
namespace {

constexpr const char* schema_exists =
    "select from pg_catalog.pg_tables where schemaname = 'headway' and tablename = 'version'";

// Because `epoch` is unique, a commit's key-share lock on the leader lock holds up a takeover but no renewal.
// The table of nodes is only for show, and so need not be logged.
constexpr const char* shared_objects = R"(
create table headway.sizes (name text primary key, bytes bigint not null default 0) with (fillfactor = 10);
create table headway.claim (
  epoch bigint not null unique, holder text not null, advertise text not null, expires_at timestamptz not null);
insert into headway.claim values (0, '', '', '-infinity');
create unlogged table headway.nodes (
  advertise text primary key, id text not null, version text not null,
  started_at timestamptz not null, seen_at timestamptz not null);
create function headway.fence(bigint, text) returns void language plpgsql as $fence$
begin
  perform from headway.claim where epoch = $1 and holder = $2 for key share;
  if not found then raise 'epoch % is over: this node is no longer the active one', $1; end if;
end $fence$;
)";

std::string raw_table(table which) {
  return fmt::format(
      "create table {} (row_key bytea primary key, row_value bytea not null)"
      " with (autovacuum_vacuum_scale_factor = 0.02);\n"
      "insert into headway.sizes values ('{}');\n",
      sql_name(which), name_of(which));
}

std::string raw_tables() {
  std::string sql;
  for (const auto& [which, name] : enumerators<table>) sql += raw_table(which);
  // Bodies are compressed already. An item is often rewritten, which is cheaper within its page.
  sql += "alter table headway.raw_bodies alter row_value set storage external;\n";
  sql += "alter table headway.raw_items set (fillfactor = 70);\n";

  std::string names;
  for (const item_column& column : item_columns()) {
    sql += fmt::format("alter table headway.raw_items add {} {};\n", column.name, column.type);
    names += fmt::format("{}{}", names.empty() ? "" : ", ", column.name);
  }
  return sql + fmt::format(
                   "create view headway.items as select {} from headway.raw_items"
                   " where id is not null;\n",
                   names);
}

}  // namespace

std::string sql_name(table of) {
  return fmt::format("headway.raw_{}", name_of(of));
}

void create_schema(connection& session) {
  if (session.run({schema_exists}).rows() > 0) return;
  // One statement, so that a node cannot stall between two while it holds the lock.
  session.run({fmt::format(R"(do $create$ begin
perform pg_advisory_xact_lock(hashtext('headway'));
if exists ({}) then return; end if;
if not exists (select from pg_catalog.pg_namespace where nspname = 'headway') then
  create schema headway;
end if;
create table headway.version (version bigint not null);
insert into headway.version values ({});
{}{}end $create$)",
                           schema_exists, schema_version, shared_objects, raw_tables())});
}

void add_missing_tables(connection& session, const statement& fence) {
  std::string sql;
  for (const auto& [which, name] : enumerators<table>)
    sql += fmt::format("if not exists (select from headway.sizes where name = '{}') then\n{}end if;\n", name,
                       raw_table(which));
  session.run(std::array{fence, statement{fmt::format("do $add$ begin\n{}end $add$", sql)}});
}

void check_schema(connection& session, const database& of) {
  const std::string encoding = session.run({"select current_setting('server_encoding')"}).text(0, 0);
  if (encoding != "UTF8" && encoding != "SQL_ASCII")
    throw failure{fmt::format("{} has the encoding {}, which cannot hold every key; use a UTF8 database",
                              of.name(), encoding)};
  if (session.run({schema_exists}).rows() == 0) throw failure{of.name() + " holds no Headway store"};
  const std::int64_t found = session.run({"select version from headway.version"}).number(0, 0);
  if (found != schema_version)
    throw failure{
        fmt::format("{} has schema version {}, and this release knows only version {}; run the "
                    "release that made it, or a newer one",
                    of.name(), found, schema_version)};
}

}  // namespace headway::store::postgres
