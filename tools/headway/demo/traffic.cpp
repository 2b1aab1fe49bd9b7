#include <algorithm>
#include <array>
#include <random>

#include <fmt/core.h>

#include "tools/headway/demo/acts.hpp"
#include "tools/headway/demo/pull_request.hpp"

namespace headway::demo {
namespace {

constexpr std::size_t open_pull_requests = 12;

constexpr std::array repositories{"acme/app", "acme/app", "acme/infra", "acme/site", "acme/billing"};
constexpr std::array titles{"Retry failed exports",      "Upgrade PostgreSQL to 16",
                            "Split the checkout module", "Add an audit log",
                            "Rotate the signing keys",   "Shrink the base image",
                            "Paginate the invoice list", "Drop the old search index"};
constexpr std::array comments{"/plan", "/apply", "/review again", "Looks good to me."};

// The scripts draw their luck from a checksum, since a plain shell has no random numbers.
constexpr std::string_view review_script = R"sh(
luck=$(($(echo "$HEADWAY_ID $HEADWAY_ATTEMPT" | cksum | cut -d' ' -f1) % 100))
[ "$HEADWAY_EVENT" = pull_request ] && [ "$HEADWAY_ACTION" != closed ] || exec sleep 1
sleep $((2 + luck % 7))
if [ $luck -lt 6 ]; then
  echo 'Error: Unsupported argument "instance_size" in modules/db/main.tf, line 14' >&2
  exit 65
elif [ $luck -lt 22 ]; then
  echo 'Error: the state is locked by another run' >&2
  exit 1
fi
result="{\"head\": \"$HEADWAY_HEAD\", \"summary\": \"$((luck % 5)) to add, $((luck % 3)) to change\"}"
echo "$result" | "$HEADWAY" publish
[ $((luck % 3)) != 0 ] || echo "$result" | "$HEADWAY" publish --run-attempt 2
)sh";

constexpr std::string_view comment_script = R"sh(
luck=$(($(echo "$HEADWAY_ID $HEADWAY_ATTEMPT" | cksum | cut -d' ' -f1) % 100))
sleep $((1 + luck % 2))
[ $luck -ge 15 ] || { echo 'HTTP 403: secondary rate limit' >&2; exit 1; }
)sh";

/// People at work on a changing set of pull requests.
class team {
public:
  explicit team(stage& on) : on_{on} {
    while (open_.size() < open_pull_requests) open_.push_back(new_pull_request());
  }

  void do_something() {
    pull_request& request = open_[below(open_.size())];
    const std::size_t roll = request.pushes() == 0 ? 0 : below(100);
    if (roll < 45) {
      push(request, 1);
    } else if (roll < 75) {
      push(request, 2 + below(3));
    } else if (roll < 90) {
      on_.deliver(request.comment(comments[below(comments.size())]));
    } else {
      on_.deliver(request.close(wall_time()));
      request = new_pull_request();
    }
    on_.pause(duration{400 + below(1600)});
  }

private:
  std::size_t below(std::size_t limit) {
    return std::uniform_int_distribution<std::size_t>{0, limit - 1}(luck_);
  }

  pull_request new_pull_request() {
    return {repositories[below(repositories.size())], ++last_number_, titles[below(titles.size())]};
  }

  void push(pull_request& request, std::size_t times) {
    std::vector<http::webhook> burst;
    while (burst.size() < times) burst.push_back(request.push(wall_time()));
    if (below(4) == 0) std::ranges::shuffle(burst, luck_);
    if (below(10) == 0) burst.push_back(burst.front());
    for (const http::webhook& hook : burst) {
      on_.deliver(hook);
      on_.pause(duration{below(400)});
    }
    on_.api().post(
        client::lane_path("previews", "/items"),
        fmt::format(R"({{"key": "preview:{0}", "version": {1}, "head": "{2}", "payload": {{"of": "{0}"}}}})",
                    request.name(), request.pushes(), request.head(request.pushes())));
  }

  stage& on_;
  std::mt19937 luck_{std::random_device{}()};
  std::int64_t last_number_ = 200;
  std::vector<pull_request> open_;
};

}  // namespace

void keep_traffic_flowing(stage& on) {
  on.write_script("review.sh", review_script);
  on.write_script("comment.sh", comment_script);
  on.start({"work", "--name", "reviewer", "--concurrency", "3", "--cancel-stale", "--", "sh", "review.sh"});
  on.start({"work", "--name", "commenter", "--lane", "publications", "--", "sh", "comment.sh"});
  on.start({"work", "--name", "previewer", "--lane", "previews", "--concurrency", "2", "--", "sleep", "4"});
  for (team people{on};;) people.do_something();
}

}  // namespace headway::demo
