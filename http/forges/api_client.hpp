// Calls to a forge's API, whichever forge it is.
#pragma once

#include <deque>
#include <expected>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "http/forges/api_settings.hpp"
#include "http/forges/reply_facts.hpp"
#include "http/json/view.hpp"
#include "http/wire/client.hpp"

namespace headway::http {

struct api_error {
  enum cause_type {
    limited,   ///< A rate limit holds, and nothing is sent until it ends.
    away,      ///< No reply, or a 5xx.
    gone,      ///< It no longer has what was asked for, and never will.
    unusable,  ///< It answered, with a refusal or with something that cannot be read.
  };

  cause_type cause;
  std::string detail;
  int status = 0;         ///< Of a refusal.
  time_point until;       ///< Of a rate limit.
  bool in_doubt = false;  ///< It is a write that may have been done, or may yet be.
};

template <class T>
using api_result = std::expected<T, api_error>;

[[nodiscard]] inline std::unexpected<api_error> unusable(std::string detail) {
  return std::unexpected{api_error{api_error::unusable, std::move(detail)}};
}

[[nodiscard]] inline std::unexpected<api_error> gone(std::string detail) {
  return std::unexpected{api_error{api_error::gone, std::move(detail)}};
}

struct api_token {
  std::string secret;
  std::optional<std::int64_t> installation;  ///< Of a GitHub App. Each has a rate limit of its own.
};

struct page_query {
  std::string query;  ///< The `next` of the page before; empty for the first.
  std::string
      etag;  ///< If it is given, the page may be `unchanged`, which costs none of GitHub's rate limit.
  std::stop_token abandoned;
};

template <class Row>
struct api_page {
  std::vector<Row> rows;
  std::string next;  ///< Empty on the last page.
  std::string etag;
  bool unchanged = false;  ///< Then it has no rows, and may not know its `next`.
  int unreadable = 0;
  reply_facts reply;
};

/// When to ask again, if this reply says that a rate limit has been reached. One that does not say for how
/// long gets a wait that doubles with the number of such replies `before` it.
[[nodiscard]] std::optional<time_point> limited_until(const response& reply, time_point now, int before = 0);

/// The query of the next page, with its `?`, or empty on the last. Only that is taken from the `Link`
/// header, so that no reply can send our token elsewhere.
[[nodiscard]] std::string next_page(const response& reply);

/// The list that a reply has at the pointer. `read` gives nothing for a row that it cannot use.
template <class Row>
[[nodiscard]] api_result<api_page<Row>> page_of(
    const api_result<response>& reply, const std::function<std::optional<Row>(const json_view&)>& read,
    std::string_view pointer = "") {
  if (!reply) return std::unexpected{reply.error()};
  api_page<Row> page{.next = next_page(*reply),
                     .etag = std::string{find_header(reply->headers, "ETag").value_or("")},
                     .unchanged = reply->status == 304,
                     .reply = facts_of_reply(*reply)};
  if (page.unchanged) return page;
  const auto document = json_view::parse(reply->body);
  const auto list = document ? document->at(pointer) : std::nullopt;
  if (!list || list->kind() != json_kind::array) return unusable("the reply is no list");
  for (const json_view& each : list->elements()) {
    if (auto row = read(each))
      page.rows.push_back(std::move(*row));
    else if (each.kind() != json_kind::null)
      ++page.unreadable;
  }
  return page;
}

/// One source's calls, which obey its rate limits. Any number of coroutines, on any threads, may call it at
/// once. It must outlive their calls.
class api_client {
public:
  /// `writes_a_minute` is a limit that is kept to without being told, so that no read is refused over it.
  api_client(const boost::asio::any_io_executor& executor, const api_settings& settings,
             header_list headers = {}, std::optional<std::size_t> writes_a_minute = {});

  /// A 2xx, or a 304 if there is an `etag`. The query's own `query` takes the place of the target's. With a
  /// body, even an empty one, it is a write, which follows no redirect and is never sent twice.
  [[nodiscard]] task<api_result<response>> call(std::string method, std::string target, api_token token,
                                                page_query asked, std::optional<std::string> body = {});

private:
  struct rate_limit {
    time_point until;
    int in_a_row = 0;
    std::deque<time_point> writes;  ///< Those of the last minute.
  };

  /// Until when the call must wait. Otherwise it is counted.
  [[nodiscard]] std::optional<time_point> take_turn(rate_limit& own, bool writes) const;

  client client_;
  client writer_;
  std::optional<std::size_t> writes_a_minute_;
  header_list headers_;
  std::mutex mutex_;                                          ///< Guards the limits.
  std::map<std::optional<std::int64_t>, rate_limit> limits_;  ///< By installation.
};

}  // namespace headway::http
