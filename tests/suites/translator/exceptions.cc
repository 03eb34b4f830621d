// Exceptions, virtual calls and containers, as a C++ compiler makes them.
#include <cstdio>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace
{
struct Shape {
    virtual ~Shape() = default;
    virtual int area(int depth) const = 0;
};

struct Square : Shape {
    int area(int depth) const override
    {
        return depth * depth;
    }
};

struct Broken : Shape {
    int area(int depth) const override
    {
        const std::string name(40, 'x');

        if (depth == 0)
            throw std::range_error(name);
        return area(depth - 1) + static_cast<int>(name.size());
    }
};
} // namespace

int main(int argc, char **)
{
    std::vector<std::unique_ptr<Shape>> shapes;
    std::map<std::string, int> areas;

    shapes.push_back(std::make_unique<Square>());
    shapes.push_back(std::make_unique<Broken>());
    for (const auto &shape : shapes) {
        try {
            areas["square"] += shape->area(argc + 1);
        } catch (const std::exception &error) {
            areas[error.what()]++;
        }
    }
    for (const auto &[name, area] : areas)
        std::printf("%s %d\n", name.c_str(), area);
}
