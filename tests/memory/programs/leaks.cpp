#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

struct Peer {
    std::shared_ptr<Peer> other;
};

struct alignas(128) Wide {
    char bytes[128];
};

static std::map<int, std::string> destroyed_at_exit;

static void throws() {
    [[maybe_unused]] int *volatile numbers = new int[25]; // LEAK
    throw std::runtime_error("the delete is never reached");
}

int main() {
    destroyed_at_exit[1] = std::string(100, 'x');
    auto *words = new std::vector<std::string>; // LEAK
    words->emplace_back(64, 'w');               // LEAK
    auto one = std::make_shared<Peer>();        // LEAK
    one->other = std::make_shared<Peer>();      // LEAK
    one->other->other = one;
    [[maybe_unused]] Wide *volatile wide = new Wide; // LEAK
    try {
        throws();
    } catch (const std::exception &) {
    }
}
