// Growing and scanning text: writes sums of products, and evaluates them by recursive descent.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "random.h"

typedef struct { char *bytes; long length, capacity; } Text;
typedef struct { const char *text; long at; } Parser;

static void push(Text *text, char c) {
    if (text->length == text->capacity) {
        text->capacity = text->capacity ? text->capacity * 2 : 16;
        text->bytes = realloc(text->bytes, text->capacity);
    }
    text->bytes[text->length++] = c;
}

static void write_expression(Text *text, long depth, uint64_t *state) {
    if (depth == 0) {
        for (long digits = 1 + next_random(state) % 4; digits > 0; digits--) push(text, '0' + next_random(state) % 10);
        return;
    }
    push(text, '(');
    write_expression(text, depth - 1, state);
    push(text, next_random(state) % 2 ? '+' : '*');
    write_expression(text, depth - 1, state);
    push(text, ')');
}

static long sum(Parser *parser);

static long factor(Parser *parser) {
    long value = 0;
    if (parser->text[parser->at] == '(') {
        parser->at++;
        value = sum(parser);
        parser->at++;
        return value;
    }
    for (char c; (c = parser->text[parser->at]) >= '0' && c <= '9'; parser->at++) value = value * 10 + c - '0';
    return value;
}

static long product(Parser *parser) {
    long value = factor(parser);
    while (parser->text[parser->at] == '*') {
        parser->at++;
        value = value * factor(parser) % 1000003;
    }
    return value;
}

static long sum(Parser *parser) {
    long value = product(parser);
    while (parser->text[parser->at] == '+') {
        parser->at++;
        value += product(parser);
    }
    return value;
}

int main(int argc, char **argv) {
    long rounds = atol(argv[1]), total = 0;
    uint64_t state = 1;
    for (long round = 0; round < rounds; round++) {
        Text text = {0};
        write_expression(&text, 8, &state);
        push(&text, 0);
        total += sum(&(Parser){text.bytes, 0});
        free(text.bytes);
    }
    printf("%ld\n", total);
}
