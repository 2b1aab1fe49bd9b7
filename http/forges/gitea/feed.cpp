#include "http/forges/forge_feed.hpp"

namespace headway::http {

const forge_feed& gitea_feed() {
  static const forge_feed feed = [] {
    forge_feed own = github_feed();
    own.comments_path = [](time_point since) {
      return "/issues/comments?limit=50&since=" + format_time(since - std::chrono::seconds{1});
    };
    own.newest_first = false;
    own.branches_query = "?limit=50";
    return own;
  }();
  return feed;
}

}  // namespace headway::http
