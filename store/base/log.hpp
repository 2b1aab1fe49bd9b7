// The log. Include this in place of spdlog's own header.
#pragma once

#include <spdlog/spdlog.h>

// With fmt 9, each unit that logs would otherwise compile all of fmt's formatting again.
#if FMT_VERSION / 10000 == 9
extern template void fmt::detail::vformat_to<char>(buffer<char>&, fmt::string_view, fmt::format_args,
                                                   locale_ref);
#endif
