#include "tests/http/recovery/polled_forge.hpp"

#include <algorithm>

#include <boost/algorithm/string/replace.hpp>
#include <boost/json.hpp>
#include <fmt/chrono.h>

#include "http/base/crypto.hpp"
#include "http/wire/problem.hpp"
#include "store/base/text.hpp"

namespace headway::test {
namespace {

using boost::json::object;

std::string parameter_in(const std::string& target, const std::string& name) {
  const std::size_t at = target.find('&' + name + '=');
  if (at == std::string::npos) return "";
  const std::string rest = target.substr(at + name.size() + 2);
  return rest.substr(0, rest.find('&'));
}

}  // namespace

polled_forge::polled_forge(std::string provider)
    : provider_{std::move(provider)}, server_{threads.context, {}, [this](const http::request& head) {
                                                return http::answer_with(serve(head));
                                              }} {}

void polled_forge::set_pull(int number, std::string head, std::string base) {
  pulls_[number] = {std::move(head), std::move(base), now};
}

std::size_t polled_forge::say(int number, std::string text) {
  pulls_.at(number).updated = now;
  comments_.push_back({number, std::move(text), now, now});
  return comments_.size();
}

void polled_forge::edit(std::size_t id, std::string text) {
  comment& it = comments_.at(id - 1);
  it.text = std::move(text);
  pulls_.at(it.number).updated = it.updated = now;
}

http::response polled_forge::serve(const http::request& message) {
  const std::string& target = message.target;
  http::response reply =
      !failing.empty() && target.contains(failing) ? http::response{fails_with} : answer(target);
  if (provider_ != "gitea" && reply.status == 200) {
    const std::string etag = '"' + to_hex(http::sha256(reply.body)) + '"';
    if (http::find_header(message.headers, "If-None-Match") == etag) reply = {304};
    reply.headers.emplace_back("ETag", etag);
  }
  const auto second = std::chrono::floor<std::chrono::seconds>(now).time_since_epoch().count();
  reply.headers.emplace_back("Date", fmt::format("{:%a, %d %b %Y %T} GMT", fmt::gmtime(std::time_t{second})));
  if (rate_limit) {
    rate_limit->remaining -= reply.status == 304 ? 0 : 1;
    reply.headers.emplace_back("X-RateLimit-Limit", std::to_string(rate_limit->limit));
    reply.headers.emplace_back("X-RateLimit-Remaining", std::to_string(rate_limit->remaining));
    reply.headers.emplace_back("X-RateLimit-Reset",
                               std::to_string(second + (rate_limit->renewed_in.count() / 1000)));
  }
  asked.push_back(fmt::format("{} {}", reply.status, target));
  // GitHub's description has a 304 for few of the paths that give one.
  if (reply.status != 304)
    exchanges.push_back(
        {{"method", "GET"}, {"target", target}, {"status", reply.status}, {"body", reply.body}});
  return reply;
}

http::response polled_forge::answer(const std::string& target) const {
  const auto whole = [](const object& found) { return http::json_response(200, serialize(found)); };
  const std::string path = boost::replace_all_copy(std::string{http::path_of(target)}, "%2F", "/");
  if (path.contains("/orgs/")) return {404};
  if (path.ends_with("/repos") || path.ends_with("/projects"))
    return page(boost::json::array(1, repository_json()), target);
  if (path.ends_with("/acme/app") || path.ends_with('/' + name)) return whole(repository_json());
  if (path.ends_with("/pulls") || path.ends_with("/merge_requests")) return page(listed_pulls(), target);
  if (path.ends_with("/comments") || path.ends_with("/events")) return page(listed_comments(target), target);
  if (path.ends_with("/branches")) {
    boost::json::array rows;
    for (const auto& [branch, head] : branches) rows.emplace_back(branch_json(branch, false));
    return page(rows, target);
  }
  if (const std::size_t at = path.find("/branches/"); at != std::string::npos) {
    const std::string branch = path.substr(at + std::string_view{"/branches/"}.size());
    return branches.contains(branch) ? whole(branch_json(branch, true)) : http::response{404};
  }
  return whole(pull_json(std::stoi(path.substr(path.rfind('/') + 1))));
}

http::response polled_forge::page(const boost::json::array& rows, const std::string& target) const {
  const std::size_t number = whole_number<std::size_t>(parameter_in(target, "page")).value_or(1);
  const auto row = [&](std::size_t pages) { return rows.begin() + std::min(rows.size(), pages * page_size); };
  http::response reply =
      http::json_response(200, serialize(boost::json::array(row(number - 1), row(number))));
  if (provider_ == "gitea" && target.contains("/comments"))
    reply.headers.emplace_back("X-Total-Count", std::to_string(rows.size()));
  else if (row(number) != rows.end())
    reply.headers.emplace_back("Link", fmt::format(R"(<{}&page={}>; rel="next")",
                                                   target.substr(0, target.find("&page=")), number + 1));
  return reply;
}

object polled_forge::repository_json() const {
  if (provider_ == "gitlab") return {{"id", 1}, {"path_with_namespace", name}, {"default_branch", "main"}};
  return {{"id", 1}, {"full_name", name}, {"default_branch", "main"}};
}

object polled_forge::pull_json(int number) const {
  const pull& it = pulls_.at(number);
  if (provider_ == "gitlab")
    return {{"iid", number},
            {"project_id", 1},
            {"references", object{{"full", fmt::format("{}!{}", name, number)}}},
            {"state", "opened"},
            {"sha", it.head},
            {"target_branch", it.base},
            {"updated_at", format_time(it.updated)}};
  return {{"number", number},
          {"state", "open"},
          {"head", object{{"sha", it.head}}},
          {"base", object{{"ref", it.base}, {"repo", repository_json()}}},
          {"updated_at", format_time(it.updated)}};
}

object polled_forge::comment_json(std::size_t id) const {
  const comment& it = comments_.at(id - 1);
  object row{{"id", id},
             {"body", it.text},
             {"created_at", format_time(it.written)},
             {"updated_at", format_time(it.updated)}};
  if (provider_ == "gitlab") {
    row.insert({{"author", object{{"id", 5}, {"username", "mate"}}},
                {"noteable_type", "MergeRequest"},
                {"noteable_iid", it.number}});
    return {{"note", row}};
  }
  row["user"] = object{{"login", "mate"}};
  row[provider_ == "gitea" ? "pull_request_url" : "issue_url"] =
      fmt::format("https://example.com/{}", it.number);
  return row;
}

object polled_forge::branch_json(const std::string& branch, bool whole) const {
  const std::string& head = branches.at(branch);
  object commit{{"id", head}, {"message", "Make " + head}};
  if (provider_ == "github") commit = object{{"sha", head}};
  if (provider_ == "github" && whole) commit["commit"] = object{{"message", "Make " + head}};
  return {{"name", branch}, {"commit", commit}};
}

boost::json::array polled_forge::listed_pulls() const {
  std::vector<int> numbers;
  numbers.reserve(pulls_.size());
  for (const auto& [number, it] : pulls_) numbers.push_back(number);
  std::ranges::stable_sort(numbers, std::greater{}, [this](int number) { return pulls_.at(number).updated; });
  boost::json::array rows;
  for (const int number : numbers) rows.emplace_back(pull_json(number));
  return rows;
}

boost::json::array polled_forge::listed_comments(const std::string& target) const {
  const auto since = parse_time(parameter_in(target, "since")).transform(to_time_point);
  boost::json::array rows;
  for (std::size_t id = 1; id <= comments_.size(); ++id)
    if (comments_[id - 1].updated >= since)
      rows.insert(target.contains("=desc") ? rows.begin() : rows.end(), comment_json(id));
  return rows;
}

}  // namespace headway::test
