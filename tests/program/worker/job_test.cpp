// The parts of a job's runner that need no forge. tests/system/jobs has the whole.
#include <future>
#include <latch>

#include <catch2/catch.hpp>

#include "tools/headway/worker/job/comment.hpp"
#include "tools/headway/worker/job/fetch_queue.hpp"

namespace headway::worker {
namespace {

TEST_CASE("an excerpt has the start and the end, however the text was cut into pieces") {
  const std::size_t size =
      GENERATE(0U, 1U, excerpt::half, 2 * excerpt::half, 2 * excerpt::half + 1, 9 * excerpt::half);
  const std::size_t piece = GENERATE(1U, 4097U, 1'000'000U);
  std::string whole;
  for (int n = 0; whole.size() < size; ++n) whole += std::to_string(n) + ' ';
  whole.resize(size);
  excerpt kept;
  for (std::size_t at = 0; at < size; at += piece) kept.add(std::string_view{whole}.substr(at, piece));

  const std::string text = kept.text();
  CHECK((text == whole) == (size <= 2 * excerpt::half));
  CHECK(text.contains("left out") == (size > 2 * excerpt::half));
  CHECK(text.starts_with(whole.substr(0, excerpt::half)));
  CHECK(text.ends_with(whole.substr(size - std::min(size, excerpt::half))));
}

TEST_CASE("no output can end its code block") {
  CHECK(as_code_block("a\n```\nb\n") == "````text\na\n```\nb\n````\n");
  CHECK(as_code_block(" \n").empty());
  const std::string block = as_code_block(std::string(1000, '`'));
  const std::string fence(17, '`');
  CHECK(block.starts_with(fence + "text\n"));
  CHECK(block.find(fence, 1) == block.size() - fence.size() - 1);
}

TEST_CASE("what is wanted during a fetch is all in the next, and a stop ends a wait") {
  fetch_queue queue;
  std::latch begun{1};
  std::latch may_end{1};
  auto first = std::async(std::launch::async, [&] {
    const auto slowly = [&](const wanted_refs&) {
      begun.count_down();
      may_end.wait();
      return false;
    };
    return queue.share({"a", "main"}, slowly, {});
  });
  begun.wait();

  std::vector<wanted_refs> fetched;
  const auto fetch = [&](const wanted_refs& all) {
    fetched.push_back(all);
    return true;
  };
  const std::stop_source stopped;
  stopped.request_stop();
  CHECK_FALSE(queue.share({"a"}, fetch, stopped.get_token()));
  CHECK_FALSE(queue.share({"b", "main"}, fetch, stopped.get_token()));
  may_end.count_down();
  CHECK_FALSE(first.get());
  CHECK(queue.share({"c"}, fetch, {}));
  CHECK(fetched == std::vector<wanted_refs>{{"b", "c", "main"}});
}

}  // namespace
}  // namespace headway::worker
