// churn [ROUNDS [THREADS]]: builds, indexes and drops random trees, as a parser or a compiler does.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <thread>
#include <vector>

struct Tree {
    std::string name;
    std::vector<std::unique_ptr<Tree>> children;
};

using Index = std::map<std::string, std::vector<const Tree *>>;

static std::unique_ptr<Tree> grow(std::minstd_rand &random, int depth) {
    auto tree = std::make_unique<Tree>();
    tree->name = "a name that needs the heap " + std::to_string(random() % 500);
    for (int count = depth > 0 ? 1 + random() % 3 : 0; count > 0; count--) {
        tree->children.push_back(grow(random, depth - 1));
    }
    return tree;
}

static void add(const Tree &tree, Index &index) {
    index[tree.name].push_back(&tree);
    for (const auto &child : tree.children) add(*child, index);
}

static void work(int rounds, int seed) {
    std::minstd_rand random(seed);
    size_t names = 0;
    for (int round = 0; round < rounds; round++) {
        Index index;
        auto tree = grow(random, 12);
        add(*tree, index);
        names += index.size();
    }
    std::printf("%zu\n", names);
}

int main(int count, char **arguments) {
    int rounds = count > 1 ? std::atoi(arguments[1]) : 100;
    int threads = count > 2 ? std::atoi(arguments[2]) : 1;
    std::vector<std::thread> others;
    for (int index = 1; index < threads; index++) others.emplace_back(work, rounds / threads, index + 1);
    work(rounds / threads, 1);
    for (auto &thread : others) thread.join();
}
