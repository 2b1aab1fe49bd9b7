// The runners that write to a pull request's page: that of the lane of statuses, and those of lanes with
// `post_to`.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "http/engine/async_engine.hpp"
#include "http/forges/forge_writer.hpp"
#include "http/forges/source.hpp"
#include "tools/headway/worker/loop/runner.hpp"

namespace headway::worker {

struct page_source {
  http::source settings;
  std::shared_ptr<http::forge_writer> forge;  ///< Null if it has no `api`.
};

/// What they share. The engine must outlive them.
struct page_access {
  const http::async_engine& queue;
  std::map<std::string, page_source> sources;
  std::string console_url;
};

[[nodiscard]] std::unique_ptr<runner> make_status_runner(std::shared_ptr<const page_access> access);

/// A result goes to the source of the item that made it. If `post_to` names only one, so does any other
/// result that is not from another forge.
[[nodiscard]] std::unique_ptr<runner> make_comment_runner(std::shared_ptr<const page_access> access,
                                                          lane_name lane, std::vector<std::string> post_to);

}  // namespace headway::worker
