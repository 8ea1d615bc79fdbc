// Calls each function of shapes.nu. It is C and C++ alike.
#include "libshapes.h"

#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static bool is_text(char *found, const char *wanted) {
    bool is_same = found && strcmp(found, wanted) == 0;
    shapes_free_text(found);
    return is_same;
}

static bool panicked(const char *start) {
    return shapes_last_panic() && strncmp(shapes_last_panic(), start, strlen(start)) == 0;
}

static void values(void) {
    assert(next_id() == 101 && next_id() == 102);
    assert(double_(21) == 42);
    assert(mix(-3, 65535, 0.5f, true) == -65532.5);
    shapes_Point start = {1, -2, 0.25}, point = moved(start, 10);
    assert(point.x == 11 && point.y == 8 && point.weight == 0.5);
    reset(&point);
    assert(point.x == 0 && point.weight == 1.0);
    shapes_Box3 small = {1, 2, 3}, box = doubled(small);
    assert(box.width == 2 && box.height == 4 && box.depth == 6);
    assert(opposite(shapes_Turn_Left) == shapes_Turn_Right);
    assert(half_of(8).tag && half_of(8).value == 4 && !half_of(7).tag);
    int64_t numbers[] = {1, 2, 39};
    shapes_slice_i slice = {numbers, 3};
    assert(total(slice) == 42);
}

static void texts(void) {
    assert(is_text(greeting("Åsa"), "hello, Åsa"));
    assert(is_text(greeting(NULL), "hello, "));
    assert(is_text(or_number("lent", 0), "lent") && is_text(or_number("lent", 7), "7"));
    assert(is_text(shout("ho", 2), "hoho0"));
}

static void handles(void) {
    shapes_result_Tally_s refused = tally_new(""), made = tally_new("votes");
    assert(!refused.tag && !refused.value && is_text(refused.error, "no name"));
    assert(made.tag && !made.error);
    tally_add(made.value, 5);
    shapes_Vec_i *copy = tally_values(made.value);
    tally_add(made.value, 6);
    assert(count_of(copy) == 1 && tally_at(made.value, 1) == 6);
    assert(is_text(tally_name(made.value), "votes"));
    assert(tally_at(made.value, 2) == 0 && shapes_last_panic());
    assert(tally_finish(made.value) == 2);
    shapes_Vec_i_drop(copy);
    shapes_Tally_drop(tally_new("dropped").value);
    shapes_Tally_drop(NULL);
}

static void *no_panic_here(void *found) {
    *(bool *)found = !shapes_last_panic() && quotient(6, 3) == 2;
    return NULL;
}

static void panics(void) {
    assert(quotient(1, 0) == 0 && panicked("division by zero"));
    bool is_apart = false;
    pthread_t thread;
    assert(pthread_create(&thread, NULL, no_panic_here, &is_apart) == 0 && pthread_join(thread, NULL) == 0);
    assert(is_apart && panicked("division by zero"));
    assert(shout("ho", 0) == NULL && panicked("division by zero"));
    assert(count_of(NULL) == 0 && panicked("`values` of `count_of` is null"));
    fail_holding_a_ticket();
    assert(panicked("no entry") && torn() == 1);
    assert(recovers() && !shapes_last_panic());
}

int main(void) {
    values();
    texts();
    handles();
    panics();
    puts("all held");
}
