// SPDX-License-Identifier: GPL-2.0
// Keeps a compiler busy for many seconds.
#include <map>
#include <regex>
#include <string>

template class std::map<std::string, std::string>;

bool matches(const std::string &text, const std::wstring &wide)
{
	return std::regex_search(text, std::regex(text)) &&
	       std::regex_search(wide, std::wregex(wide));
}
