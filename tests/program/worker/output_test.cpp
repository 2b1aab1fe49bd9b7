// What becomes of a run's output, and of its processes when it is stopped.
#include <csignal>

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include "tests/program/worker/fake_bot.hpp"
#include "tests/program/worker/helpers.hpp"
#include "tools/headway/worker/loop/run_output.hpp"

namespace headway::test {
namespace {

TEST_CASE("a worker holds only the end of what it has not sent, in whole characters and without colours") {
  worker::run_output printed{8};
  printed.add("\x1b[1ma\x1b[0m\xe2\x82");
  const progress first = printed.unsent(false);
  CHECK(first.text == "a");
  printed.add("\xac");
  printed.was_sent(first);
  CHECK(printed.unsent(false).text == "\u20ac");
  CHECK(printed.unsent(false).offset == 1);
  for (int n = 0; n < 100; ++n) printed.add("0123456789");
  CHECK(printed.unsent(true).text == "23456789");
  CHECK(printed.unsent(true).offset == 1 + 3 + 1000 - 8);
}

TEST_CASE("logs follows a run to its end, and the command's streams still reach the worker's") {
  const server headway;
  const std::string id = headway.push({});
  const auto worker =
      headway.spawn(work_on({"--drain"}, "echo planning; " + wait_for_go + "; echo done >&2"));
  const auto reader = headway.spawn({"logs", id, "--follow"});
  until([&] { return reader->out() == "planning\n"; });
  let_go(headway);
  CHECK(reader->wait().out == "planning\ndone\n");
  CHECK(worker->wait().out == "planning\n");
  CHECK_THAT(worker->err(), Catch::Contains("\ndone\n"));
}

TEST_CASE("a flood of output keeps its end, and none is kept if the lane says so") {
  const std::size_t kept = GENERATE(0, 1000);
  const server headway{fmt::format("[lanes.webhooks]\nkeep_output = '{}B'", kept)};
  const std::string id = headway.push({});
  const std::string all = headway.run(work_on({"--drain"}, "seq 200000")).out;
  CHECK(all.ends_with("\n200000\n"));
  CHECK(headway.run({"logs", id}).out == all.substr(all.size() - kept));
}

TEST_CASE("output that is larger than a request may be is sent in pieces, and costs no report") {
  const server headway{"max_body = '16KiB'\n[lanes.webhooks]\nkeep_output = '1MiB'"};
  const std::string id = headway.push({});
  const std::string all = headway.run(work_on({"--drain"}, GENERATE("seq 30000", "seq 30000; sleep 1"))).out;
  CHECK(headway.state(id) == "completed");
  CHECK(headway.run({"logs", id}).out == all);
}

TEST_CASE("a batch's report that is larger than a request may be is sent in parts") {
  const server headway{"max_body = '1500B'"};
  for (int number = 0; number < 40; ++number) headway.post("/v1/lanes/webhooks/items", R"({"payload": 1})");
  headway.run(work_on({"--drain", "--batch", "40"}, "seq 1000 >&2; exit 65"));
  CHECK(headway.get("/v1/lanes/webhooks").number("/totals/failed") == 40);
}

TEST_CASE("a reader that stalls delays neither a timeout nor a report, and one that is late loses nothing") {
  const server headway{"[lanes.webhooks]\nmax_attempts = 1"};
  const auto [command, state] = GENERATE(
      table<std::string, std::string>({{"--timeout 3s -- yes", "failed"}, {"-- seq 100000", "completed"}}));
  const std::string id = headway.push({});
  const program piped{
      {"sh", "-c", fmt::format("headway work --drain {} | {{ {}; wc -l; }}", command, wait_for_go)},
      {.variables = {{"HEADWAY_API", headway.api_url()}, {"HEADWAY_TOKEN", std::string{api_token}}},
       .folder = headway.folder()}};
  until_state(headway, id, state);
  let_go(headway);
  const int lines = std::stoi(piped.wait().out);
  CHECK((state == "failed" ? lines > 0 : lines == 100000));
}

TEST_CASE("a cancel stops the command and its tools, and its last words are kept") {
  const server headway;
  const std::string id = headway.push({});
  const auto worker = headway.spawn(work_on(
      {"--drain"},
      "sleep 600 & echo $! > pid; trap 'echo unlocked; exit 0' TERM; touch ready; " + wait_for_signal));
  until_file(headway, "ready");
  CHECK(headway.run({"cancel", "--running", id}).status == 0);
  CHECK(worker->wait().status == 0);
  CHECK(headway.state(id) == "failed");
  CHECK(!still_runs(headway, "pid"));
  CHECK_THAT(headway.run({"logs", id}).out, Catch::Contains("unlocked"));
}

TEST_CASE("when a worker is killed, its command's tools end too, even those that ignore SIGTERM") {
  const server headway;
  headway.push({});
  const auto worker = headway.spawn(
      work_on({"--grace", "200ms"}, "(trap '' TERM; touch ready; exec sleep 600) & echo $! > pid; wait"));
  until([&] { return exists(headway.folder() / "ready") && file_of(headway, "pid").ends_with('\n'); });
  worker->signal(SIGKILL);
  until([&] { return !still_runs(headway, "pid"); });
  CHECK(worker->wait().status == 128 + SIGKILL);
}

TEST_CASE("a bot's reply is the item's output, unless it may echo an added header") {
  const fake_bot bot{[](const http::request& asked) {
    return http::response{
        502, {}, "echo " + std::string{http::find_header(asked.headers, "X-Key").value_or("nothing")}};
  }};
  const bool adds = GENERATE(false, true);
  const server headway{fmt::format("[lanes.webhooks.forward]\nurl = '{}'\n{}", bot.url(),
                                   adds ? "headers = { X-Key = 'hunter2' }" : "")};
  const std::string id = headway.push({});
  until_state(headway, id, "retryable");
  CHECK(headway.run({"logs", id}).out ==
        std::string{"The bot answered 502.\n"} + (adds ? "" : "echo nothing"));
  CHECK(!(headway.item(id).body + headway.log()).contains("hunter2"));
  CHECK(headway.get("/v1/lanes/webhooks").text("/bot_trouble/cause") == "it answered 502");
}

}  // namespace

}  // namespace headway::test
