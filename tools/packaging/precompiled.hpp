// The standard headers that most files use, compiled once. Each file still includes what it needs.
#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <complex>
#include <filesystem>
#include <format>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <numeric>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <variant>
#include <vector>

// libstdc++ 16 ships the engine of std::format compiled, but says so only to C++20. Compiling it
// anew takes two seconds in each file that formats a message.
#if _GLIBCXX_RELEASE == 16 && !defined(__clang__)
extern template std::format_context::iterator std::__format::__do_vformat_to<char, 1>(
    std::format_context::iterator, std::string_view, std::format_context&);
#endif
