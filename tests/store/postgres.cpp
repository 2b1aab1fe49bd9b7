// What only a store in PostgreSQL can get wrong: its schema, its view, and the claim that fences writers.
#include <future>

#include <catch2/catch.hpp>

#include "store/postgres/backend.hpp"
#include "store/postgres/election/elector.hpp"
#include "tests/store/fixture.hpp"

namespace headway::test {
namespace {

namespace pg = store::postgres;

constexpr std::uint64_t roomy = 1 << 20;
const std::vector<store::row> one_row{{store::table::notes, "k", "v"}};

struct two_nodes {
  std::string url = shared_postgres().new_database();
  pg::database at{url};
  pg::leader_lock first{at, {.id = "first", .advertise = "http://first"}};
  pg::leader_lock second{at, {.id = "second", .advertise = "http://second"}};

  /// Stands in for the passing of time.
  void expire_in(std::string_view interval) const {
    sql(url, "update headway.claim set expires_at = now() + '" + std::string{interval} + "'");
  }
};

}  // namespace

TEST_CASE("a commit whose wait for a replica was cancelled does not count as written") {
  postgres own;
  sql(own.admin_url(), "alter system set synchronous_standby_names = 'absent'");
  own.stop();
  own.start();
  pg::connection writer{pg::database{own.admin_url() + "?options=-cclient_min_messages%3Derror"}, {}};
  auto commit = std::async(std::launch::async, [&] { writer.run({"create table public.written (n int)"}); });
  until([&] {
    return sql(own.admin_url(),
               "select pg_cancel_backend(pid) from pg_stat_activity where wait_event = 'SyncRep'") == "t";
  });
  CHECK_THROWS_WITH(commit.get(), Catch::Contains("may not have reached"));
}

TEST_CASE_METHOD(two_nodes, "a claim passes on only once it has expired or been released") {
  CHECK(first.take() == 1);
  expire_in("1 hour");
  CHECK_FALSE(second.take());
  second.release();
  CHECK_FALSE(second.attend().active.expired);
  CHECK(first.take() == 2);
  CHECK_FALSE(first.renew(1));

  expire_in("0");
  CHECK(second.take() == 3);
  CHECK_FALSE(first.renew(2));
  CHECK(first.attend().active.advertise == "http://second");
  second.release();
  CHECK(first.take() == 4);
}

TEST_CASE_METHOD(two_nodes, "a node whose epoch is over can write nothing, even on a new connection") {
  const pg::leadership old{first.take().value(), "first"};
  const auto before = pg::open(at, old, roomy);
  expire_in("0");
  REQUIRE(second.take());

  CHECK_THROWS_AS(before->write(one_row), pg::outage);
  CHECK_THROWS_WITH(pg::open(at, old, roomy)->write(one_row), Catch::Contains("epoch 1 is over"));
  // A database that lost commits may issue an epoch twice.
  CHECK_THROWS_WITH(pg::open(at, pg::leadership{2, "first"}, roomy)->write(one_row),
                    Catch::Contains("is over"));
  CHECK_THROWS_AS(pg::open_to_read(at, roomy)->write(one_row), store::failure);
  CHECK(sql(url, "select count(*) from headway.raw_notes") == "0");
}

TEST_CASE_METHOD(two_nodes, "a node frozen in mid-commit holds up neither a renewal nor the takeover") {
  REQUIRE(first.take() == 1);
  pg::connection frozen{at, {.name = pg::epoch_session_prefix + std::to_string(1)}};
  frozen.run({"begin"});
  frozen.run({"select headway.fence(1, 'first')"});
  frozen.run({"insert into headway.raw_notes values ('k', 'half done')"});
  CHECK(first.renew(1));

  expire_in("0");
  const pg::leadership next{second.take().value(), "second"};
  CHECK(pg::open(at, next, roomy)->write(one_row));
  CHECK_THROWS_AS(frozen.run({"commit"}), pg::outage);
  CHECK(sql(url, "select encode(row_value, 'escape') from headway.raw_notes") == "v");
}

TEST_CASE_METHOD(two_nodes, "a batch that the database refuses halfway leaves nothing") {
  const auto store = pg::open(at, pg::leadership{first.take().value(), "first"}, roomy);
  sql(url,
      "create function no_room() returns trigger language plpgsql as 'begin raise disk_full; end';"
      "create trigger no_room before insert on headway.raw_notes for each row execute function no_room()");
  const std::vector<store::row> rows{{store::table::bodies, "k", "v"}, one_row.front()};
  CHECK_FALSE(store->write(rows));
  CHECK(store->read()->scan(store::table::bodies, {.limit = 1}).empty());
  CHECK(store->space().used == 0);
  CHECK(store->write(std::span{rows}.first(1)));
}

TEST_CASE_METHOD(two_nodes, "reads get past a dropped connection, and end with the leadership") {
  pg::leadership held{first.take().value(), "first"};
  const auto store = pg::open(at, held, roomy);
  const auto count = [&] { return store->read()->scan(store::table::notes, {.limit = 9}).size(); };
  REQUIRE(store->write(one_row));
  CHECK(count() == 1);
  sql(url,
      "select pg_terminate_backend(pid, 10000) from pg_stat_activity"
      " where datname = current_database() and application_name = 'headway epoch 1'");
  CHECK(count() == 1);
  held.end();
  CHECK_THROWS_AS(count(), pg::outage);
}

TEST_CASE("a leadership is certain only while it is renewed in time") {
  pg::leadership held{1, "node"};
  held.extend(pg::uptime());
  CHECK_FALSE(held.certain());
  held.extend(pg::uptime() + std::chrono::hours{1});
  CHECK(held.certain());
  held.end();
  CHECK_FALSE(held.certain());
}

TEST_CASE("items can be read with plain SQL, whatever text they hold") {
  const std::string url = shared_postgres().new_database();
  any_ledger stored{roomy, url};
  item work = stored.new_item({"'); drop table x; --\0\xff", 22}, R"({a,"b"}\)");
  work.facts.number = 7;
  work.received_at = to_time_point(parse_time("0000-01-01T00:00:00Z").value());
  work = stored.add(work);
  CHECK(sql(url, "select key, delivery_id, number, state, head is null, changed_at from headway.items") ==
        "'); drop table x; --\uFFFD\uFFFD|{a,\"b\"}\\|7|pending|t|2024-01-01 00:00:00+00");

  work.state = item_state::completed;
  stored.apply(stored.update(work));
  CHECK(sql(url, "select id, state from headway.items") == to_string(work.id) + "|completed");
  work.removed = true;
  stored.apply(stored.update(work));
  CHECK(sql(url, "select count(*) from headway.items") == "0");
}

TEST_CASE("nodes that start together make one schema, and refuse one of another version") {
  const std::string url = shared_postgres().new_database();
  const pg::database at{url};
  CHECK_THROWS_WITH(pg::open_to_read(at, roomy), Catch::Contains("holds no Headway store"));
  const auto join = [&] { const pg::leader_lock joined{at, {}}; };
  auto other = std::async(std::launch::async, join);
  CHECK_NOTHROW(join());
  CHECK_NOTHROW(other.get());

  sql(url, "update headway.version set version = 99");
  CHECK_THROWS_WITH(join(), Catch::Contains("has schema version 99"));
}

TEST_CASE("a database that cannot hold every key is refused") {
  const pg::database at{shared_postgres().new_database("encoding 'LATIN1' template template0")};
  CHECK_THROWS_WITH(pg::leader_lock(at, {}), Catch::Contains("use a UTF8 database"));
}

TEST_CASE("a commit is synced although the database's default says otherwise") {
  const std::string url = shared_postgres().new_database();
  const auto in_effect = [&](const std::string& given) {
    pg::connection session{pg::database{url + "?options=-csynchronous_commit%3D" + given}, {}};
    return session.run({"select current_setting('synchronous_commit')"}).text(0, 0);
  };
  CHECK(in_effect("off") == "on");
  CHECK(in_effect("remote_apply") == "remote_apply");
}

TEST_CASE("a session has the settings that it relies on, whatever it is given") {
  const std::string options =
      "?options=-clock_timeout%3D1%20-csearch_path%3Dother%20-cenable_indexscan%3Doff";
  pg::connection session{pg::database{shared_postgres().new_database() + options}, {}};
  const auto in_effect = [&](const char* name) {
    return session.run({"select current_setting($1)", {name}}).text(0, 0);
  };
  CHECK(in_effect("lock_timeout") == "0");
  CHECK(in_effect("search_path") == "pg_catalog");
  CHECK(in_effect("enable_indexscan") == "on");
}

TEST_CASE("no message repeats a password, however it was mistyped") {
  std::string url = shared_postgres().new_database();
  const std::string typed = GENERATE("hunter2", "x@hunter2", "hunter2/x", "1/hunter2", "hunter2%zz");
  url.replace(url.find(database_password), database_password.size(), typed);
  CHECK_THROWS_WITH(pg::database{url}.connect(), Catch::Contains("password") && !Catch::Contains("hunter2"));
}

}  // namespace headway::test
