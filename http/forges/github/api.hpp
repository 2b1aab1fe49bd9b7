#pragma once

#include <cstdint>
#include <expected>
#include <map>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include <boost/asio/any_io_executor.hpp>

#include "http/forges/api_settings.hpp"
#include "http/wire/client.hpp"

namespace headway::http::github {

struct api_error {
  enum cause_type {
    limited,   ///< A rate limit holds, and nothing is sent until it ends.
    away,      ///< No reply, or a 5xx.
    unusable,  ///< It answered, with a refusal or with something that cannot be read.
  };

  cause_type cause;
  std::string detail;
};

template <class T>
using api_result = std::expected<T, api_error>;

struct api_query {
  std::string repository;  ///< As `owner/name`.
  std::string rest;        ///< What follows `/repos/OWNER/NAME`.
  std::string etag;        ///< If it is given, the reply may be a 304, which costs none of the rate limit.
  std::stop_token abandoned;
};

/// When to ask again, if this reply says that a rate limit has been reached.
[[nodiscard]] std::optional<time_point> limited_until(const response& reply, time_point now);

/// GitHub's REST API under one source's credentials. Any number of coroutines, on any threads, may
/// call it at once. It must outlive their calls.
class api {
public:
  api(boost::asio::any_io_executor executor, api_settings settings);

  /// A 2xx or a 304.
  [[nodiscard]] task<api_result<response>> get(api_query query);

  /// For an App that has asked about this repository: the installation that it belongs to.
  [[nodiscard]] std::optional<std::int64_t> installation_of(const std::string& repository);

private:
  /// A token with its own rate limit. An App has one for each owner that installed it.
  struct account {
    std::string token;
    time_point good_until;
    std::optional<std::int64_t> installation;
    time_point limited_until;
  };

  template <class Function>
  auto with_account(const std::string& repository, Function use);
  task<api_result<std::string>> token_for(api_query query);
  task<api_result<response>> call(std::string method, std::string path, std::string token, api_query query);

  api_settings settings_;
  client client_;
  std::mutex mutex_;  ///< Guards `accounts_`.
  std::map<std::string, account> accounts_;
};

}  // namespace headway::http::github
