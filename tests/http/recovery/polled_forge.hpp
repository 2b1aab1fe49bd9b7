// One repository, acme/app, as any of the three forges lists it. Its clock is the test's.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <boost/json/array.hpp>

#include "http/forges/reply_facts.hpp"
#include "http/wire/server.hpp"
#include "tests/support/loopback.hpp"

namespace headway::test {

class polled_forge {
public:
  explicit polled_forge(std::string provider);
  ~polled_forge() { threads.stop(); }
  polled_forge(const polled_forge&) = delete;
  polled_forge& operator=(const polled_forge&) = delete;

  std::string url() const { return "http://" + to_string(server_.bound()) + "/api/v3"; }

  void set_pull(int number, std::string head, std::string base = "main");
  /// Returns its id.
  std::size_t say(int number, std::string text);
  void edit(std::size_t id, std::string text);

  struct pull {
    std::string head;
    std::string base;
    time_point updated;
  };
  struct comment {
    int number = 0;
    std::string text;
    time_point written;
    time_point updated;
  };

  // For the test to change and read between passes.
  time_point now = std::chrono::floor<std::chrono::seconds>(wall_time());
  std::string name = "acme/app";  ///< It answers under the first name too.
  std::map<std::string, std::string> branches{{"main", "first"}};
  std::size_t page_size = 10;
  std::optional<http::allowance> rate_limit;
  std::string failing;  ///< A target that holds this gets `fails_with`.
  int fails_with = 502;
  std::vector<std::string> asked;  ///< `STATUS TARGET`
  boost::json::array exchanges;

  running_context threads;

private:
  http::response serve(const http::request& message);
  http::response answer(const std::string& target) const;
  http::response page(const boost::json::array& rows, const std::string& target) const;
  boost::json::object repository_json() const;
  boost::json::object pull_json(int number) const;
  boost::json::object comment_json(std::size_t id) const;
  boost::json::object branch_json(const std::string& branch, bool whole) const;
  boost::json::array listed_pulls() const;
  boost::json::array listed_comments(const std::string& target) const;

  std::string provider_;
  std::map<int, pull> pulls_;
  std::vector<comment> comments_;
  http::server server_;
};

}  // namespace headway::test
