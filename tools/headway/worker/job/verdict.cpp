#include "tools/headway/worker/job/verdict.hpp"

#include <boost/algorithm/string/trim.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>
#include <fmt/format.h>
#include <sysexits.h>

#include "store/base/text.hpp"
#include "tools/headway/worker/command/command_stream.hpp"

namespace headway::worker {

std::optional<report> judge::on_run(const execution& ran, const transcript& printed) const {
  if (ran.cause == interruption::worker) return std::nullopt;
  const bool in_time = ran.cause == interruption::none;
  const bool markdown = settings_.comment == comment_form::markdown;
  const std::string output = printed.output.text();
  report said;
  if (in_time && ran.end.status == 0) {
    if (markdown && !is_blank(output))
      post(said, output);
    else
      post(said, heading("passed", "") + as_code_block(output), !markdown);
    return said;
  }

  said.error = in_time ? fmt::format("exit status {}", ran.end.status)
                       : "timed out after " + format_duration(settings_.timeout);
  said.quoted = end_of(boost::trim_copy(markdown ? printed.errors.text() : output), command_stream::max_tail);
  const bool wants_again = in_time && ran.end.status == EX_TEMPFAIL;
  if (wants_again && !event_.once) {
    said.result = outcome::retry;
    return said;
  }
  // A close has no status, so only on-call would ever hear of it.
  if (wants_again || event_.on == http::occasion::close)
    said.result = outcome::failed;
  else
    said.found = verdict::failed;
  post(said, heading("failed", said.error) + (markdown ? output : as_code_block(output)));
  return said;
}

report judge::on_untouched_paths() const {
  report said{outcome::skipped, "the change touches none of the job's paths"};
  said.skipped_for = skip_reason::paths;
  post(said, heading("was skipped", "the change touches none of its paths"), false);
  return said;
}

report judge::on_failed_checkout(git_failure::cause_type kind, const std::string& cause) const {
  constexpr duration forge_may_be_back = std::chrono::seconds{30};
  if (kind != git_failure::unfit && !event_.once) return {outcome::retry, cause};
  // A `retry` would fail an item that starts at most once, though it has not.
  if (kind == git_failure::remote)
    return {.result = outcome::release, .error = cause, .retry_in = forge_may_be_back};
  report said{outcome::failed, cause};
  post(said, heading("could not start", "") + as_code_block(cause));
  return said;
}

std::string judge::heading(std::string_view verdict, const std::string& cause) const {
  return fmt::format("**`{}` {}**{}{}{}.\n\n", job_, verdict,
                     event_.on == http::occasion::close ? " at the close" : "", cause.empty() ? "" : ": ",
                     cause);
}

void judge::post(report& said, const std::string& markdown, bool create) const {
  if (!settings_.comment || !event_.number) return;
  said.publish = serialize(boost::json::object{{"lane", job_comments_lane},
                                               {"payload", {{"body", markdown}, {"create", create}}}});
}

}  // namespace headway::worker
