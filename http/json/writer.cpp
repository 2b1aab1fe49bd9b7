#include "http/json/writer.hpp"

#include <utility>

#include <boost/json/serialize.hpp>
#include <boost/json/value.hpp>

namespace headway::http {

json_writer& json_writer::object(const boost::json::object& members) {
  raw(boost::json::serialize(members));
  closers_ += text_.back();
  text_.pop_back();
  return *this;
}

json_writer& json_writer::array() {
  closers_ += ']';
  return raw("[");
}

json_writer& json_writer::name(std::string_view of_member) {
  raw(boost::json::serialize(boost::json::string_view{of_member}));
  text_ += ':';
  return *this;
}

json_writer& json_writer::raw(std::string_view json) {
  // No whole value ends in one of these.
  if (!text_.empty() && !std::string_view{"{[:"}.contains(text_.back())) text_ += ',';
  text_ += json;
  return *this;
}

json_writer& json_writer::end() {
  text_ += closers_.back();
  closers_.pop_back();
  return *this;
}

std::string json_writer::finish() {
  while (!closers_.empty()) end();
  return std::move(text_);
}

std::string with_raw(const boost::json::object& members, std::string_view name, std::string_view json) {
  return json_writer{}.object(members).name(name).raw(json).finish();
}

}  // namespace headway::http
