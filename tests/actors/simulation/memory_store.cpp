#include "tests/actors/simulation/memory_store.hpp"

#include "store/base/ensure.hpp"

namespace headway::sim {
namespace {

class memory_snapshot final : public store::snapshot {
public:
  explicit memory_snapshot(std::shared_ptr<const memory_store::tables> tables) : tables_{std::move(tables)} {}

  std::vector<std::optional<std::string>> get(store::table from, std::span<const std::string> keys) override {
    const auto& rows = (*tables_)[from];
    std::vector<std::optional<std::string>> values(keys.size());
    for (std::size_t n = 0; n < keys.size(); ++n)
      if (const auto found = rows.find(keys[n]); found != rows.end()) values[n] = found->second;
    return values;
  }

  std::vector<store::entry> scan(store::table from, const store::key_range& range) override {
    if (!range.to.empty() && range.to <= range.from) return {};
    const auto& rows = (*tables_)[from];
    auto first = rows.lower_bound(range.from);
    auto last = range.to.empty() ? rows.end() : rows.lower_bound(range.to);
    std::vector<store::entry> entries;
    while (first != last && entries.size() < range.limit) {
      const auto& [key, value] = range.descending ? *--last : *first++;
      entries.push_back({key, value});
    }
    return entries;
  }

private:
  std::shared_ptr<const memory_store::tables> tables_;
};

}  // namespace

std::unique_ptr<store::snapshot> memory_store::read() {
  return std::make_unique<memory_snapshot>(tables_);
}

bool memory_store::write(std::span<const store::row> rows) {
  ensure(tables_.use_count() == 1, "no snapshot is open during a write");
  const std::hash<std::string> hash;
  for (const store::row& each : rows) {
    digest_ = digest_ * 31 + hash(each.key) + (each.value ? hash(*each.value) : 0);
    if (each.value)
      (*tables_)[each.in][each.key] = *each.value;
    else
      (*tables_)[each.in].erase(each.key);
  }
  return true;
}

}  // namespace headway::sim
