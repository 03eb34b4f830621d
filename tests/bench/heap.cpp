// Allocates heavily. Usage: heap WORKLOAD ROUNDS
#include <cstdlib>
#include <map>
#include <memory>
#include <string>
#include <thread>
#include <vector>

namespace
{

void *volatile sink;

void bare_calls(long rounds)
{
    for (long i = 0; i < rounds * 5000; i++)
        std::free(sink = std::malloc(16 + i % 200));
}

void containers(long rounds)
{
    for (long round = 0; round < rounds; round++) {
        std::map<std::string, std::vector<int>> lists;

        for (int i = 0; i < 4000; i++)
            lists["a key too long to lie inline " + std::to_string(i / 4 * 7919 % 1000)].push_back(
                i);
        sink = &lists;
    }
}

struct Tree {
    std::unique_ptr<Tree> left, right;
};

__attribute__((noinline)) std::unique_ptr<Tree> grow(int depth)
{
    auto tree = std::make_unique<Tree>();

    if (depth > 0) {
        tree->left = grow(depth - 1);
        tree->right = grow(depth - 1);
    }
    return tree;
}

// All of its blocks are held at once.
void forest(long rounds)
{
    std::vector<std::unique_ptr<Tree>> trees;

    for (long round = 0; round < rounds; round++)
        trees.push_back(grow(11));
}

void threads(long rounds)
{
    std::thread other(bare_calls, rounds / 2);

    bare_calls(rounds / 2);
    other.join();
}

} // namespace

int main(int, char **argv)
{
    const std::map<std::string, void (*)(long)> workloads = {
        {"calls", bare_calls}, {"containers", containers}, {"trees", forest}, {"threads", threads}};

    workloads.find(argv[1])->second(std::atol(argv[2]));
}
