// What keeps webhooks from arriving, and what makes up for it.
#include <fmt/format.h>

#include "store/base/text.hpp"
#include "tools/headway/terminal/views.hpp"

namespace headway::terminal {
namespace {

std::string refusal_line(const json_view& event) {
  return fmt::format("Refused {} for {}, the last {}: {}",
                     counted(event.integer_at("/count").value_or(0), "webhook"), event.text_at("/path"),
                     age_at(event, "/at"), event.text_at("/detail"));
}

void draw_chore(page& out, const json_view& source, const json_view& chore) {
  const bool polls = source.at("/poll") && chore.text_at("/kind") == "heads";
  const std::string what =
      fmt::format("{} for source {}", polls ? "Polling" : "The recovery of " + chore.text_at("/kind"),
                  source.text_at("/name"));
  const auto took = chore.integer_at("/pass_ms");
  if (chore.at("/error"))
    out.line({{fmt::format("{} began to fail {}: {}", what, age_at(chore, "/failing_since"),
                           chore.text_at("/error")),
               tone::red}});
  else if (chore.at("/succeeded_at"))
    out.line({fmt::format("{} last ran {}, and has {} {}.{}", what, age_at(chore, "/succeeded_at"),
                          polls ? "found" : "recovered", chore.text_at("/recovered"),
                          took ? fmt::format(" A pass takes {}.", format_duration(duration{*took})) : "")});
  else
    out.line({what + " is making its first pass."});
  if (chore.at("/slowed_until"))
    out.line({{fmt::format("It rests until {}, to stay within the forge's rate limit.",
                           chore.text_at("/slowed_until")),
               tone::yellow}});
  if (const std::int64_t lost = chore.integer_at("/unrecoverable").value_or(0); lost > 0)
    out.line({{fmt::format("It cannot recover {}, which the forge has not kept whole; the log has the ids.",
                           counted(lost, "webhook")),
               tone::yellow}});
}

}  // namespace

void draw_sources(page& out, const json_view& reply) {
  bool first = true;
  for (const json_view& source : reply.elements_at("/sources"))
    for (const json_view& chore : source.elements_at("/recovery")) {
      if (std::exchange(first, false)) out.line();
      draw_chore(out, source, chore);
    }
  for (const json_view& source : reply.elements_at("/sources")) {
    if (!source.at("/writers_refused")) continue;
    out.line();
    out.line({{fmt::format("The forge of source {} refuses to say who may push: {}. Give its token that "
                           "right, or list the writers in `trusted`.",
                           source.text_at("/name"), source.text_at("/writers_refused")),
               tone::yellow}});
  }
}

void draw_refusals(page& out, const json_view& reply) {
  bool first = true;
  for (const json_view& event : reply.elements_at("/events")) {
    if (event.boolean_at("/warns") != true) continue;
    if (std::exchange(first, false)) out.line();
    out.line({{refusal_line(event), tone::yellow}});
  }
}

std::string refusals_in(const json_view& reply) {
  std::string lines;
  for (const json_view& event : reply.elements_at("/events"))
    if (event.text_at("/code") != "ignored") lines += '\n' + printable(refusal_line(event));
  return lines;
}

void draw_ignored(page& out, const json_view& trace) {
  const std::string head = head_of(trace);
  const std::string key = trace.text_at("/key");
  out.line({{fmt::format("Lane {} ignored {}{}{} {}, by {}.", trace.text_at("/lane"), subject_of(trace),
                         head.empty() ? "" : ' ' + head, key.empty() ? "" : " of " + key,
                         age_at(trace, "/at"), trace.text_at("/by")),
             trace.boolean_at("/push") == true ? tone::yellow : tone::faint}});
}

std::string downtime_in(const json_view& reply) {
  const std::vector<json_view> gaps = reply.elements_at("/downtime");
  if (gaps.empty()) return "";
  return fmt::format("The server was down from {}{} to {}{}. A webhook that was sent then never arrived.",
                     gaps.front().boolean_at("/clean") == true ? "" : "about ", gaps.front().text_at("/from"),
                     gaps.front().text_at("/until"),
                     gaps.size() > 1 ? ", and " + counted(std::ssize(gaps) - 1, "time") + " before" : "");
}

}  // namespace headway::terminal
