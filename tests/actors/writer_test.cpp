#include "tests/actors/rig.hpp"

namespace headway::test {

TEST_CASE_METHOD(rig, "what reaches the writer during a sync shares a commit, up to a limit") {
  const int count = GENERATE(100, 1500);
  server.hold(store_actor::writer);
  std::vector<awaited<rules::answer>> arrivals(count);
  for (int n = 0; n < count; ++n)
    server->submit(work, std::nullopt, comment(std::to_string(n)), arrivals[n].to_here());
  server.run();
  while (seen->commits == 0) server.step();
  server.run();
  CHECK(total_of(total::queued) == std::min(count, 1024));
  CHECK(arrivals.front().code() == "ok");
  CHECK(arrivals.back().answered() == (count == 100));

  server.hold(std::nullopt);
  server.run();
  CHECK(total_of(total::queued) == count);
  CHECK(seen->commits == (count == 100 ? 1 : 2));
}

}  // namespace headway::test
