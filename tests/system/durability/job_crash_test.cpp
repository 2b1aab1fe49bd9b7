// The server dies while a job runs and its statuses and comments are written, and the page still ends up
// true.
#include <csignal>
#include <map>
#include <mutex>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <fmt/format.h>
#include <re2/re2.h>

#include "http/wire/server.hpp"
#include "tests/support/loopback.hpp"
#include "tests/system/durability/disk.hpp"
#include "tests/system/durability/steps.hpp"

namespace headway::test {
namespace {

/// As much of GitHub as a job's statuses and comments need.
class deadly_forge {
public:
  ~deadly_forge() { threads_.stop(); }

  std::string url() const { return "http://" + to_string(listener_.bound()); }

  /// It takes so many more writes, and kills their sender before it answers the last.
  void kill_at(int writes, pid_t victim) {
    const std::scoped_lock lock{mutex_};
    writes_left_ = writes;
    victim_ = victim;
  }

  /// Each pull request whose page is not that of this head, with what it has instead.
  std::vector<std::string> untrue_pages(const std::map<int, std::string>& heads) {
    const std::scoped_lock lock{mutex_};
    std::vector<std::string> untrue;
    for (const auto& [number, head] : heads) {
      const boost::json::array comments = comments_on(number);
      const std::string said = serialize(comments);
      if (statuses_[head] != (head.ends_with('0') ? "failure" : "success") || comments.size() != 1 ||
          !said.contains("checked " + head))
        untrue.push_back(fmt::format("#{} at {}: {}, {}", number, head, statuses_[head], said));
    }
    return untrue;
  }

private:
  struct comment {
    int number = 0;
    std::string text;
  };

  boost::json::object shown(int id) const {
    return {{"id", id}, {"user", boost::json::object{{"login", "bot"}}}, {"body", comments_.at(id).text}};
  }

  boost::json::array comments_on(int number) const {
    boost::json::array found;
    for (const auto& [id, each] : comments_)
      if (each.number == number) found.push_back(shown(id));
    return found;
  }

  std::string answer(const http::request& asked) {
    const reply sent{{.body = asked.body}};
    std::string head;
    int n = 0;
    if (RE2::PartialMatch(asked.target, R"(/statuses/(\w+))", &head)) {
      statuses_[head] = sent.text("/state");
    } else if (RE2::PartialMatch(asked.target, R"(/issues/(\d+)/comments)", &n)) {
      if (asked.method == "GET") return serialize(comments_on(n));
      comments_[++last_id_] = {n, sent.text("/body")};
      return serialize(shown(last_id_));
    } else if (RE2::PartialMatch(asked.target, R"(/issues/comments/(\d+))", &n) && comments_.contains(n)) {
      comments_[n].text = sent.text("/body");
      if (asked.method == "PATCH") return serialize(shown(n));
      comments_.erase(n);
    }
    return R"({"id": 1, "login": "bot", "full_name": "acme/app"})";
  }

  http::task<http::response> respond(http::request asked) {
    const std::scoped_lock lock{mutex_};
    http::response said{.body = answer(asked)};
    if (asked.method != "GET" && --writes_left_ == 0) ::kill(victim_, SIGKILL);
    co_return said;
  }

  std::mutex mutex_;
  std::map<std::string, std::string> statuses_;  ///< By commit.
  std::map<int, comment> comments_;              ///< By id.
  int last_id_ = 0;
  int writes_left_ = 0;
  pid_t victim_ = 0;
  running_context threads_;
  http::server listener_{threads_.context, {}, http::admit_all([this](http::request asked) {
                           return respond(std::move(asked));
                         })};
};

/// Its check fails each tenth head.
std::string with_job(const deadly_forge& forge) {
  return fmt::format(R"([sources.github]
      secret = "{}"
      api = {{ url = "{}", token = "forge-token" }}
      verify_head = false
      [jobs.check]
      run = 'echo "checked $HEADWAY_HEAD"; sleep 0.02; test "$HEADWAY_HEAD" = "${{HEADWAY_HEAD%0}}"'
      repositories = ["acme/app"]
      checkout = false
      sandbox = false
      comment = "output"
      lease = "3s"
      grace = "10ms"
      max_attempts = 100)",
                     hook_secret, forge.url());
}

/// A write that a crash left in doubt is read again half a minute later, which is not waited for.
bool is_at_rest(const server& running) {
  for (const char* state : {"pending", "retryable", "processing"}) {
    const boost::json::value listed = running.get(fmt::format("/v1/items?limit=1000&state={}", state)).json();
    for (const boost::json::value& each : listed.at("items").as_array())
      if (!serialize(each).contains("it is written, and will be looked at again")) return false;
  }
  return true;
}

TEST_CASE("after kills or power cuts during jobs, each pull request has a true status and one true comment") {
  const int seed = GENERATE(range(0, effort()));
  const bool cuts_power = GENERATE(false, true);
  CAPTURE(seed, cuts_power);
  std::mt19937 luck(seed);
  deadly_forge forge;
  disk under;
  server running{server_options{.toml = with_job(forge), .variables = under.variables()}};

  // Pull requests come and go, so that each crash has some whose page no later push puts right.
  std::map<int, std::string> heads;
  pull_request last{.second = 0};
  const auto deliver = [&] { return running.hook(last.json(), "pull_request", last.head); };
  const auto push = [&] {
    const int n = last.second + 1;
    const int number = 1 + n / 3 + static_cast<int>(luck() % 3);
    last = {.head = heads[number] = fmt::format("{:040}", n), .second = n, .number = number};
    return deliver().status != 202;
  };

  for (int round = 0; round < crashes_per_store; ++round) {
    if (round % 2 == 0)
      forge.kill_at(1 + static_cast<int>(luck() % 20), running.process().id());
    else
      under.controls().dies_in = 1 + static_cast<int>(luck() % 1000);
    REQUIRE_THROWS(until(push));
    REQUIRE(running.process().wait().status == 128 + SIGKILL);
    if (cuts_power) under.cut_power(std::array{1.0, 0.5, 0.05}[round % 3], luck);
    running.restart();
    REQUIRE(deliver().status / 100 == 2);  // The one that got no answer.
  }

  CHECK_NOTHROW(until([&] { return is_at_rest(running) && forge.untrue_pages(heads).empty(); }));
  CHECK_THAT(forge.untrue_pages(heads), Catch::Equals(std::vector<std::string>{}));
  require_sound(running);
  fmt::print("{} {}, {} pushes to {} pull requests\n", crashes_per_store, cuts_power ? "cuts" : "kills",
             last.second, heads.size());
}

}  // namespace
}  // namespace headway::test
