#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include <boost/json/object.hpp>

#include "tools/headway/client/api.hpp"
#include "tools/headway/worker/loop/runner.hpp"

namespace headway::worker {

/// The requests about one lease.
struct lease_routes {
  http::handler api;
  std::string path;

  /// Throws `client::error`.
  [[nodiscard]] task<client::document> post(std::string_view action, std::string body,
                                            std::stop_token abandoned) const;
};

/// For the log: `item 12 (github:acme/app#7)`.
[[nodiscard]] std::string name_of_item(const http::json_view& item);

[[nodiscard]] boost::json::object output_fields(const progress& piece);

/// Gets the reports on a lease's items to the server, and finds other ways to end those that it refuses.
class reporter {
public:
  /// While the server is away a report is repeated, until `out_of_time`.
  reporter(lease_routes routes, const assignment& work, std::stop_token out_of_time)
      : routes_{std::move(routes)}, work_{work}, out_of_time_{std::move(out_of_time)} {}

  /// One for each item. Returns the ids of those that have failed for good.
  task<std::vector<std::string>> send(std::vector<report> results);

private:
  struct entry {
    std::string id;
    report said;
  };
  struct refused_entry {
    std::string id;
    refusal why;
  };
  using refusals = std::vector<refused_entry>;

  /// Returns the entries that were refused. A request that is too large is sent in smaller ones.
  task<refusals> finish(std::vector<entry> entries);
  task<refusals> finish_in_parts(std::vector<entry> entries, refusal why);
  task<> send_output_ahead();
  /// Repeats the request until it is answered. Throws `client::error`.
  task<client::document> insist(std::string action, std::string body);
  std::string body_for(const std::vector<entry>& entries) const;
  refusals refused_in(const http::json_view& reply);

  lease_routes routes_;
  const assignment& work_;
  std::stop_token out_of_time_;
  bool with_output_ = true;
  std::vector<std::string> failed_;
};

}  // namespace headway::worker
