#include "http/shaping/event.hpp"

#include <boost/algorithm/string/trim.hpp>

#include "store/base/overloaded.hpp"
#include "store/base/text.hpp"

namespace headway::http {

const std::vector<std::string>& event_view::values_of(const fact_name& name) {
  const auto [known, added] = known_.try_emplace(name);
  if (!added) return known->second;
  const auto at_pointer = [this](const std::string& pointer) -> std::vector<std::string> {
    const auto found = payload_.at(pointer);
    if (!found || found->kind() == json_kind::null || found->kind() >= json_kind::array) return {};
    return {found->string().value_or(std::string{found->text()})};
  };
  return known->second =
             std::visit(overloaded{[this](fact which) { return look_up(which); }, at_pointer}, name);
}

const event_details& event_view::details() {
  if (!details_) details_ = read_details_ ? read_details_() : event_details{};
  return *details_;
}

std::vector<std::string> event_view::look_up(fact which) {
  using list = std::vector<std::string>;
  const auto given = [](std::string text) { return text.empty() ? list{} : list{std::move(text)}; };
  const auto flag = [](bool holds) { return list{holds ? "true" : "false"}; };
  constexpr std::string_view branches = "refs/heads/";
  switch (which) {
    case fact::source:
      return given(facts_.source);
    case fact::event: {
      list names = given(facts_.event);
      if (!facts_.action.empty()) names.push_back(facts_.event + '.' + facts_.action);
      if (!facts_.work.empty()) names.push_back(facts_.work);
      return names;
    }
    case fact::repository:
      return given(lower_case(facts_.repository));
    case fact::owner:
      return given(lower_case(facts_.repository.substr(0, facts_.repository.find('/'))));
    case fact::branch:
      if (facts_.ref.starts_with(branches)) return given(facts_.ref.substr(branches.size()));
      return facts_.ref.starts_with("refs/") ? list{} : given(facts_.ref);
    case fact::base:
      return given(facts_.base);
    case fact::sender:
      return given(facts_.sender);
    case fact::title:
      return given(details().title);
    case fact::text:
      return details().text ? list{boost::trim_copy(*details().text)} : list{};
    case fact::message:
      return given(details().message);
    case fact::labels:
      return details().labels;
    case fact::bot:
      return flag(details().bot);
    case fact::draft:
      return flag(facts_.draft);
    case fact::merged:
      return flag(details().merged);
    case fact::fork:
      return flag(facts_.origin == head_origin::fork);
    case fact::number:
      return facts_.number ? list{std::to_string(*facts_.number)} : list{};
    case fact::head:
      return given(facts_.head);
    case fact::key:
      break;
  }
  return {};
}

}  // namespace headway::http
