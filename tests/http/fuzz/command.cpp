// How a comment is read as a job's trigger, or as `/ok COMMIT`.
#include "http/shaping/job.hpp"
#include "store/base/ensure.hpp"
#include "store/base/text.hpp"
#include "tests/http/fuzz/targets.hpp"

namespace headway::fuzz {

void command(std::string_view input) {
  const std::string comment{input};
  const http::comment_call call = http::call_in(comment);
  const auto reads_alike = [&call](const std::string& other) {
    const http::comment_call again = http::call_in(other);
    return again.word == call.word && again.arguments == call.arguments;
  };
  const std::size_t start = std::min(comment.find_first_not_of(" \t\r\n"), comment.size());
  ensure(lower_case(comment.substr(start)).starts_with(call.word), "only a comment's start is a command");
  ensure(call.word.find_first_of(" \t\r\n") == std::string::npos, "a command is one word");
  ensure(call.arguments.find_first_of("\r\n") == std::string::npos, "arguments end with their line");
  ensure(comment.contains(call.arguments), "arguments are as they were written");
  ensure(reads_alike(call.word + ' ' + call.arguments), "a command reads back");
  ensure(reads_alike("\r\n " + comment), "blank lines before it change nothing");
  ensure(call.word.empty() || reads_alike(comment + "\r\n/ok 1"), "a later line changes nothing");
  const std::string head = http::call_in(call.arguments).word;
  ensure(lower_case(call.arguments).starts_with(head), "the head that is allowed comes right after the word");
}

}  // namespace headway::fuzz
