// Plays the files in scenarios/. A line `# title` begins a scenario, and `a -> b` expects b of a.
#include <filesystem>
#include <fstream>

#include <boost/algorithm/string/trim.hpp>
#include <catch2/catch.hpp>

#include "tests/actors/rules/story.hpp"
#include "tests/support/paths.hpp"

namespace headway::test {
namespace {

void play_scenarios(const std::string& name) {
  std::ifstream file{headway::test::in_source("tests/actors/rules/scenarios/") + name};
  std::optional<story> current;
  std::string title;
  int number = 0;
  for (std::string line; std::getline(file, line);) {
    ++number;
    if (line.empty()) continue;
    if (line.starts_with('#')) {
      title = line;
      current.emplace();
      continue;
    }
    INFO(name << ":" << number << " " << title << "\n" << line);
    const auto arrow = line.find("->");
    const std::string happened = current->play(line.substr(0, arrow));
    if (arrow != std::string::npos) CHECK(happened == boost::trim_copy(line.substr(arrow + 2)));
  }
  REQUIRE(current);
}

}  // namespace

TEST_CASE("only what something newer covers is superseded") {
  play_scenarios("covering.txt");
}

TEST_CASE("the sender's order decides what is newer") {
  play_scenarios("newer.txt");
}

TEST_CASE("a push that repeats the last run does not run") {
  play_scenarios("repeats.txt");
}

TEST_CASE("a branch's pushes without a time are ordered by their commits") {
  play_scenarios("branches.txt");
}

TEST_CASE("a lineage comes to rest on what is newest, open or closed") {
  play_scenarios("rest.txt");
}

TEST_CASE("the true state runs last, whatever its work and however the forge's API lags") {
  play_scenarios("true-state.txt");
}

TEST_CASE("nothing starts for a stranger, and a comment gets its head") {
  play_scenarios("strangers.txt");
}

TEST_CASE("a command takes its place by its time") {
  play_scenarios("commands.txt");
}

TEST_CASE("a writer's order acts once, and allows only the head that it names") {
  play_scenarios("orders.txt");
}

TEST_CASE("a lineage hands out its items in order, when they are ready") {
  play_scenarios("turn.txt");
}

TEST_CASE("a lease ends as its report or its expiry says") {
  play_scenarios("leases.txt");
}

TEST_CASE("a verdict or a skip ends an item, and covers older ones") {
  play_scenarios("verdicts.txt");
}

TEST_CASE("a commit shows what its items say") {
  play_scenarios("statuses.txt");
}

TEST_CASE("a redelivery or an operator reopens a finished item") {
  play_scenarios("reopening.txt");
}

TEST_CASE("the mark judges late arrivals as if nothing had been removed") {
  play_scenarios("mark.txt");
}

TEST_CASE("a tuple has one live item and is published once") {
  play_scenarios("publications.txt");
}

TEST_CASE("an older queue moves in without losing or repeating a publication") {
  play_scenarios("moving-in.txt");
}

}  // namespace headway::test
