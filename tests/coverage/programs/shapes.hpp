#pragma once

struct Failure { int code; };

template <class T> T larger(T a, T b) {
    if (a < b) return b;
    return a;
}

inline int halve(int n) {
    if (n & 1) throw Failure{n};
    return n / 2;
}

struct Shape {
    virtual ~Shape() {}
    virtual int area() const = 0;
};

int total_area(int side);
