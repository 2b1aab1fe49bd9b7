#include "http/shaping/job.hpp"

#include <algorithm>

#include <boost/algorithm/string/trim.hpp>

#include "store/base/text.hpp"

namespace headway::http {
namespace {

bool any_matches(const std::vector<pattern>& patterns, std::string_view text) {
  return std::ranges::any_of(patterns, [text](const pattern& each) { return each.matches(text); });
}

}  // namespace

bool job_shaping::takes(const std::string& source, std::string_view repository) const {
  const auto found = repositories.find(source);
  return found != repositories.end() && !repository.empty() &&
         any_matches(found->second, lower_case(repository));
}

bool job_shaping::takes(const std::string& source, std::string_view repository,
                        std::string_view asked_as) const {
  const auto owner_of = [](std::string_view name) { return lower_case(name.substr(0, name.rfind('/'))); };
  return takes(source, repository) || (owner_of(asked_as) == owner_of(repository) && takes(source, asked_as));
}

bool job_shaping::takes_branch(std::string_view branch, std::string_view default_branch) const {
  return branches.empty() ? branch == default_branch : any_matches(branches, branch);
}

comment_call call_in(std::string_view comment) {
  comment.remove_prefix(std::min(comment.size(), comment.find_first_not_of(" \t\r\n")));
  const std::string_view line = comment.substr(0, comment.find_first_of("\r\n"));
  const std::string_view word = line.substr(0, line.find_first_of(" \t"));
  return {lower_case(word), boost::trim_copy(std::string{line.substr(word.size())})};
}

}  // namespace headway::http
