#include "shapes.hpp"

template <int Factor> struct Scaled : Shape {
    int side;
    explicit Scaled(int side) : side(side) {}
    int area() const override { return side > 9 ? 0 : Factor * side * side; }
};

int total_area(int side) {
    Scaled<1> small(side);
    Scaled<4> large(halve(2 * side));
    return larger(small.area(), large.area()) + int(larger(2.0, 1.0));
}
