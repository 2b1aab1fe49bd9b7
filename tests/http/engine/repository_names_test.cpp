#include "http/engine/repository_names.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/thread_pool.hpp>
#include <boost/asio/use_future.hpp>
#include <catch2/catch.hpp>

#include "actors/runtime/scheduler.hpp"
#include "http/engine/forgetting.hpp"
#include "store/format/body.hpp"
#include "store/open.hpp"
#include "tests/support/temp_folder.hpp"

namespace headway::http {

TEST_CASE("a repository's names are erased once no key has them, and its name is then free") {
  const test::temp_folder folder;
  const auto disk = store::open({folder.path(), 1U << 26U});
  boost::asio::thread_pool helpers{1};  // It outlives the actors, which answer through it.
  const scheduler threads{1};
  const engine queue{threads.system(), disk, {{.lanes = {{.name = {"work"}}}}}};
  const async_engine api{queue, helpers.get_executor(), nullptr};
  const auto await = [&](auto asked) {
    const auto answer = boost::asio::co_spawn(helpers, std::move(asked), boost::asio::use_future).get();
    REQUIRE(answer);
  };
  const auto sight = [&](const std::string& id, const std::string& name) {
    const repository_names::entry known = api.names().enter({"forge", id, name});
    if (known.unsaved) await(api.save(*known.unsaved));
    if (known.unsaved) api.names().saved(known.unsaved->seen);
    return known.in_keys;
  };
  const auto stored_names = [&] { return store::view{*disk}.repository_names().size(); };

  sight("1", "acme/kept");
  sight("1", "acme/renamed");
  sight("2", "acme/gone");
  sight("3", "acme/just-seen");
  await(api.submit({"work"}, lineage_key{"forge:acme/kept#7"}, rules::enqueue{.body = pack_body("{}")}));
  await(forget_unused_repositories(api, {}));
  CHECK(stored_names() == 4);

  sight("3", "acme/just-seen");
  await(forget_unused_repositories(api, {}));
  CHECK(stored_names() == 3);
  CHECK(sight("1", "acme/renamed") == "acme/kept");
  CHECK(sight("4", "acme/just-seen") == "acme/just-seen~4");
  CHECK(sight("5", "acme/gone") == "acme/gone");
}

}  // namespace headway::http
