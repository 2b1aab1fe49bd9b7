#include "http/inspect/search_text.hpp"

#include <algorithm>

#include <boost/algorithm/string/trim.hpp>
#include <boost/url/pct_string_view.hpp>
#include <fmt/core.h>
#include <re2/re2.h>

#include "store/base/text.hpp"

namespace headway::http {
namespace {

/// A forge can have a path of its own before the repository, and GitLab any number of groups in it.
std::vector<std::string> subjects_under(const std::string& path, const std::string& kind,
                                        const std::string& number) {
  const auto encoded = boost::urls::make_pct_string_view(path);
  std::string plain = lower_case(encoded ? encoded->decode() : path);
  // Bitbucket Data Center and Azure DevOps put a word between the project and the repository.
  if (kind.starts_with("pull") && kind.contains("request"))
    re2::RE2::Replace(&plain, "/(repos|_git)/([^/]+)$", R"(/\2)");

  constexpr std::size_t max_segments = 12;
  std::vector<std::string> subjects;
  for (std::size_t slash = plain.rfind('/');
       slash != std::string::npos && slash > 0 && subjects.size() < 2 * max_segments;) {
    slash = plain.rfind('/', slash - 1);
    if (kind == "issues") subjects.push_back(fmt::format("{}#issue-{}", plain.substr(slash + 1), number));
    subjects.push_back(fmt::format("{}#{}", plain.substr(slash + 1), number));
  }
  return subjects;
}

/// The letter case of a repository does not count, but that of a ref does.
std::string subject_in_shorthand(std::string text) {
  // GitLab writes a merge request as `group/project!7`.
  re2::RE2::Replace(&text, R"(\s*[#!](\d+)$)", R"(#\1)");
  const std::size_t ref = std::min(text.find('@'), text.size());
  return lower_case(text.substr(0, ref)) + text.substr(ref);
}

/// Of a range, that is its end. `tab` is what follows a pull request's number.
std::string commit_in_tab(const std::string& tab) {
  static const re2::RE2 in_path{
      R"(^/(?:files|changes|commits?)/(?:[^/?#]*\.\.)?([[:xdigit:]]{4,64})(?:$|[/?#>]|\.[a-z]))"};
  static const re2::RE2 in_query{R"(^[^#]*[?&](?:sha|commit_id|commitId|until)=([[:xdigit:]]{4,64})\b)"};
  std::string commit;
  if (!re2::RE2::PartialMatch(tab, in_path, &commit)) re2::RE2::PartialMatch(tab, in_query, &commit);
  return lower_case(commit);
}

}  // namespace

search_text read_search_text(std::string_view text) {
  static const re2::RE2 pull_url{
      R"(^<?(?:\w+://)?([^?#]+?)(?:/-)?/(merge_requests|pulls?|pull-?requests?|issues)/(\d+)(.*))"};
  static const re2::RE2 commit_url{R"(/(?:commits?/|compare/[^?#]*\.\.)([[:xdigit:]]{4,64})(?:$|[/?#>.]))"};
  static const re2::RE2 without_owner{R"(([\w.-]*)\s*[#!](\d+))"};

  search_text read{boost::algorithm::trim_copy(std::string{text})};
  std::string name;
  std::string kind;
  std::string number;
  if (std::string tab; re2::RE2::PartialMatch(read.whole, pull_url, &name, &kind, &number, &tab)) {
    read.subjects = subjects_under(name, kind, number);
    read.commit = commit_in_tab(tab);
    read.in_pull_request = true;
    return read;
  }
  read.subjects = {subject_in_shorthand(read.whole)};
  if (re2::RE2::PartialMatch(read.whole, commit_url, &name)) read.commit = lower_case(name);
  if (re2::RE2::FullMatch(read.whole, without_owner, &name, &number))
    read.ending = fmt::format("{}{}#{}", name.empty() ? "" : "/", lower_case(name), number);
  return read;
}

}  // namespace headway::http
