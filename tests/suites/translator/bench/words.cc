// Enough of the standard library to keep a compiler busy, for the simulator's benchmark.
#include <algorithm>
#include <iostream>
#include <map>
#include <sstream>
#include <unordered_map>
#include <vector>

int main()
{
    std::unordered_map<std::string, std::vector<int>> places;
    std::map<size_t, std::string> by_count;
    std::string line, word;

    for (int number = 1; std::getline(std::cin, line); number++)
        for (std::istringstream words(line); words >> word;)
            places[word].push_back(number);
    for (auto &[name, lines] : places) {
        std::stable_sort(lines.rbegin(), lines.rend());
        by_count[lines.size()] = name;
    }
    for (auto &[count, name] : by_count)
        std::cout << count << ' ' << name << '\n';
}
