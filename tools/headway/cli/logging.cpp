#include "tools/headway/cli/logging.hpp"

#include <boost/json/serialize.hpp>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "store/base/text.hpp"
#include "store/base/time.hpp"

namespace headway::cli {
namespace {

constexpr per<log_level, spdlog::level::level_enum> spdlog_levels{
    {spdlog::level::debug, spdlog::level::info, spdlog::level::warn, spdlog::level::err}};

std::string_view level_name(spdlog::level::level_enum level) {
  for (const auto& [ours, name] : enumerators<log_level>)
    if (level <= spdlog_levels[ours]) return name;
  return name_of(log_level::error);
}

class line_formatter final : public spdlog::formatter {
public:
  explicit line_formatter(log_format format) : format_{format} {}

  void format(const spdlog::details::log_msg& entry, spdlog::memory_buf_t& out) override {
    const std::string time = format_time(std::chrono::floor<time_point::duration>(entry.time));
    const std::string message = printable({entry.payload.data(), entry.payload.size()});
    if (format_ == log_format::text) {
      fmt::format_to(std::back_inserter(out), "{} {:5} {}\n", time, level_name(entry.level), message);
    } else {
      fmt::format_to(std::back_inserter(out), "{{\"time\":\"{}\",\"level\":\"{}\",\"message\":{}}}\n", time,
                     level_name(entry.level), boost::json::serialize(boost::json::string_view{message}));
    }
  }

  std::unique_ptr<formatter> clone() const override { return std::make_unique<line_formatter>(format_); }

private:
  log_format format_;
};

}  // namespace

void start_logging(const log_settings& settings) {
  auto logger = std::make_shared<spdlog::logger>("", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger->set_formatter(std::make_unique<line_formatter>(settings.format));
  logger->set_level(spdlog_levels[settings.level]);
  spdlog::set_default_logger(std::move(logger));
}

}  // namespace headway::cli
