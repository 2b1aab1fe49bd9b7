#include "store/journal/run.hpp"

#include <algorithm>
#include <bit>
#include <ranges>
#include <utility>

#include <boost/endian/conversion.hpp>

#include "store/base/ensure.hpp"

namespace headway::store {
namespace {

constexpr std::size_t max_page_content = 4064;

/// The sizes of a row's name and value.
constexpr std::size_t row_head_size = 4;

void append_size(std::string& page, std::size_t size) {
  page += {static_cast<char>(size >> 8U), static_cast<char>(size)};
}

std::uint16_t size_at(const char* bytes) {
  return boost::endian::load_big_u16(reinterpret_cast<const unsigned char*>(bytes));
}

void make_slots(sorted_run& run, std::size_t rows) {
  run.slots.resize(std::bit_ceil(2 * rows + 1));
}

void give_slot(sorted_run& run, std::size_t position) {
  const std::size_t mask = run.slots.size() - 1;
  std::size_t slot = run.rows[position].hash() & mask;
  while (run.slots[slot] != 0) slot = (slot + 1) & mask;
  run.slots[slot] = static_cast<std::uint32_t>(position + 1);
}

}  // namespace

std::string journal_row::name_for(table in, std::string_view key) {
  std::string name{static_cast<char>(in)};
  name += key;
  return name;
}

std::optional<journal_row> sorted_run::find(std::string_view name, std::uint32_t hash) const {
  const std::size_t mask = slots.size() - 1;
  for (std::size_t slot = hash & mask; slots[slot] != 0; slot = (slot + 1) & mask)
    if (const journal_row& found = rows[slots[slot] - 1]; found.hash() == hash && found.name() == name)
      return found;
  return std::nullopt;
}

std::vector<std::string> to_pages(std::span<const row* const> rows) {
  std::vector<std::string> pages;
  for (const row* each : rows) {
    const std::string_view value = each->value ? std::string_view{*each->value} : std::string_view{};
    ensure(value.size() < journal_row::erased, "an index entry is small");
    if (pages.empty() ||
        pages.back().size() + row_head_size + 1 + each->key.size() + value.size() > max_page_content)
      pages.emplace_back();
    std::string& page = pages.back();
    append_size(page, 1 + each->key.size());
    append_size(page, each->value ? value.size() : journal_row::erased);
    page += static_cast<char>(each->in);
    page += each->key;
    page += value;
  }
  return pages;
}

run_ptr from_pages(std::vector<std::string> pages) {
  sorted_run run;
  for (std::string& each : pages) {
    std::string_view rest = *run.pages.emplace_back(std::make_shared<const std::string>(std::move(each)));
    while (!rest.empty()) {
      if (rest.size() < row_head_size) throw damaged{"it ends inside a row"};
      const std::uint16_t name_size = size_at(rest.begin());
      const std::uint16_t value_size = size_at(rest.begin() + 2);
      const std::size_t size =
          row_head_size + name_size + (value_size == journal_row::erased ? 0 : value_size);
      if (name_size == 0 || size > rest.size()) throw damaged{"it ends inside a row"};
      run.rows.emplace_back(rest.begin() + row_head_size, name_size, value_size);
      rest.remove_prefix(size);
    }
  }
  make_slots(run, run.rows.size());
  for (std::size_t n = 0; n < run.rows.size(); ++n) give_slot(run, n);
  return std::make_shared<const sorted_run>(std::move(run));
}

merged_rows::merged_rows(std::span<const run_ptr> runs) {
  for (const run_ptr& each : std::views::reverse(runs)) add_older(each->rows);
}

void merged_rows::add_older(std::span<const journal_row> rows) {
  if (!rows.empty()) rests_.push_back(rows);
}

journal_row merged_rows::take() {
  const auto first_name = [](std::span<const journal_row> rest) { return rest.front().name(); };
  const journal_row next = std::ranges::min_element(rests_, {}, first_name)->front();
  for (std::span<const journal_row>& rest : rests_)
    if (rest.front().hash() == next.hash() && first_name(rest) == next.name()) rest = rest.subspan(1);
  std::erase_if(rests_, std::ranges::empty);
  return next;
}

run_merge::run_merge(std::span<const run_ptr> runs) : rest_{runs} {
  std::size_t rows = 0;
  for (const run_ptr& each : runs) {
    merged_->pages.insert(merged_->pages.end(), each->pages.begin(), each->pages.end());
    rows += each->rows.size();
  }
  merged_->rows.reserve(rows);
  make_slots(*merged_, rows);
}

run_ptr run_merge::advance(std::size_t rows) {
  for (; rows > 0 && !rest_.empty(); --rows) {
    merged_->rows.push_back(rest_.take());
    give_slot(*merged_, merged_->rows.size() - 1);
  }
  return rest_.empty() ? merged_ : nullptr;
}

}  // namespace headway::store
