#include <vector>

#include "shapes.hpp"

int main() {
    std::vector<int> halves;
    auto unused = [](int n) { return n > 0 ? n : -n; };
    for (int n = 0; n < 5; n++) {
        try {
            halves.push_back(halve(n));
        } catch (const Failure &failure) {
            halves.push_back(larger(failure.code, 2));
        } catch (...) {
            return unused(n);
        }
    }
    return total_area(int(halves.size())) == 0;
}
