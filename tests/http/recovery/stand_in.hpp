// As much of GitHub's REST API as Headway asks about, on loopback, and as badly behaved as a test likes.
// Of its accounts, those whose names begin with `mate` may push.
#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <boost/json/array.hpp>

#include "http/wire/server.hpp"
#include "tests/support/loopback.hpp"
#include "tests/support/server.hpp"

namespace headway::test {

class github_stand_in {
public:
  static constexpr std::string_view token = "github-token-0123456789";
  static constexpr int installation = 42;
  /// A reply with this status is never sent.
  static constexpr int silence = 0;

  /// It lists this many pull requests on a page, whatever it is asked for.
  explicit github_stand_in(std::size_t page_size = 100);
  ~github_stand_in();
  github_stand_in(const github_stand_in&) = delete;
  github_stand_in& operator=(const github_stand_in&) = delete;

  std::string url() const { return "http://" + to_string(server_.bound()) + "/api/v3"; }

  /// Makes a pull request as it is after this event.
  void set(const pull_request& event);
  /// Every request whose target holds the text gets this reply, until `behave`.
  void misbehave(std::string when, http::response reply);
  void behave();

  /// The private key of the App that is installed here, in PEM.
  static const std::string& app_key();

  /// `STATUS METHOD TARGET` of the requests so far that hold the text.
  std::vector<std::string> asked(std::string_view holding = "") const;

  /// A JSON list of each request so far, with its reply.
  std::string exchanges() const;

  running_context threads;

private:
  http::task<http::response> serve(http::request message);
  http::response answer(const http::request& message) const;
  http::response deliveries(const std::string& target) const;
  http::response list(const std::string& repository, const http::request& message) const;

  std::size_t page_size_;
  mutable std::mutex mutex_;
  std::map<std::pair<std::string, std::int64_t>, pull_request> pulls_;
  std::optional<std::pair<std::string, http::response>> fault_;
  std::vector<std::string> asked_;
  boost::json::array exchanges_;
  http::server server_;
};

}  // namespace headway::test
