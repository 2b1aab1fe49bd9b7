#include "tools/headway/cli/logging.hpp"

#include <algorithm>
#include <mutex>

#include <boost/json/serialize.hpp>
#include <spdlog/sinks/base_sink.h>

#include "store/base/log.hpp"
#include "store/base/text.hpp"
#include "store/base/time.hpp"
#include "tools/headway/cli/outlet.hpp"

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

/// Standard error, at once, unless it is read slowly. Then lines are held and at last dropped, since any
/// thread may be logging.
class impatient_sink final : public spdlog::sinks::base_sink<std::mutex> {
protected:
  void sink_it_(const spdlog::details::log_msg& entry) override {
    if (dropped_ > 0) {
      const std::string notice =
          fmt::format("{} lines of the log were dropped, since nobody read it", dropped_);
      if (write_line({"", spdlog::level::warn, notice})) dropped_ = 0;
    }
    if (dropped_ > 0 || !write_line(entry)) ++dropped_;
  }

  void flush_() override {}

private:
  using clock = std::chrono::steady_clock;
  /// It waits for the reader this long at once, and over time for one part in `time_share`.
  static constexpr duration patience{100};
  static constexpr int time_share = 10;

  bool write_line(const spdlog::details::log_msg& entry) {
    spdlog::memory_buf_t line;
    formatter_->format(entry, line);
    if (!outlet::errors().offer(fmt::to_string(line))) return false;
    const clock::time_point began = clock::now();
    rested_at_ = std::max(rested_at_, began);
    if (const auto left = std::chrono::floor<duration>(patience - (rested_at_ - began) / time_share);
        left > duration{}) {
      outlet::errors().flush(left);
      rested_at_ += (clock::now() - began) * time_share;
    }
    return true;
  }

  clock::time_point rested_at_;  ///< When it will have all its patience again.
  std::size_t dropped_ = 0;
};

}  // namespace

void start_logging(const log_settings& settings) {
  spdlog::set_default_logger(std::make_shared<spdlog::logger>("", std::make_shared<impatient_sink>()));
  change_logging(settings);
}

void change_logging(const log_settings& settings) {
  spdlog::default_logger_raw()->set_formatter(std::make_unique<line_formatter>(settings.format));
  spdlog::default_logger_raw()->set_level(spdlog_levels[settings.level]);
}

}  // namespace headway::cli
