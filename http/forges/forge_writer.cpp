#include "http/forges/forge_writer.hpp"

#include <boost/json/object.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/core.h>

namespace headway::http {

task<api_result<response>> api_caller::page(std::string repository, std::string target,
                                            page_query asked) const {
  return send_({.target = std::move(target), .asked = std::move(asked), .repository = std::move(repository)});
}

task<api_result<response>> api_caller::get(std::string repository, std::string target,
                                           std::stop_token abandoned) const {
  return page(std::move(repository), std::move(target), {.abandoned = std::move(abandoned)});
}

task<api_result<response>> api_caller::write(std::string repository, std::string method, std::string target,
                                             std::string body, std::stop_token abandoned) const {
  return send_({std::move(method),
                std::move(target),
                std::move(body),
                {.abandoned = std::move(abandoned)},
                std::move(repository)});
}

api_result<std::string> field_in(const api_result<response>& reply, std::string_view pointer) {
  if (!reply) return std::unexpected{reply.error()};
  const auto document = json_view::parse(reply->body);
  std::string found = document ? document->text_at(pointer) : "";
  if (found.empty()) return unusable(fmt::format("the reply has no {}", pointer));
  return found;
}

api_result<void> success_of(const api_result<response>& reply) {
  if (!reply) return std::unexpected{reply.error()};
  return {};
}

std::optional<forge_comment> read_comment(std::string_view author, const json_view& row) {
  return row.integer_at("/id").transform(
      [&](std::int64_t id) { return forge_comment{id, row.text_at(author), row.text_at("/body")}; });
}

api_result<forge_comment> comment_in(const api_result<response>& reply, std::string_view author) {
  if (!reply) return std::unexpected{reply.error()};
  const auto document = json_view::parse(reply->body);
  std::optional<forge_comment> found = document ? read_comment(author, *document) : std::nullopt;
  if (!found) return unusable("the reply is no comment");
  return std::move(*found);
}

std::string comment_body(const std::string& text) {
  return serialize(boost::json::object{{"body", text}});
}

}  // namespace headway::http
