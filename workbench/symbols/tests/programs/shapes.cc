// Templates, lambdas and the standard library give deep inlining and folded duplicates.
#include <algorithm>
#include <cstdio>
#include <vector>

namespace shapes {
struct Box {
    int width, height;
    int area() const { return width * height; }
};

template <typename T> static T twice(T value) { return value + value; }

__attribute__((noinline)) int total(std::vector<Box> &boxes) {
    std::sort(boxes.begin(), boxes.end(), [](Box a, Box b) { return a.area() < b.area(); });
    int sum = 0;
    for (const Box &box : boxes) sum = twice(sum) + box.area();
    return sum;
}
}  // namespace shapes

int main(int argc, char **) {
    std::vector<shapes::Box> boxes;
    for (int side = 0; side < argc * 9; side++) boxes.push_back({side, argc});
    std::printf("%d\n", shapes::total(boxes));
}
