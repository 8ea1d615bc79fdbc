// A hash table with text keys: how often each word occurs.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "random.h"

typedef struct { char *word; long count; } Entry;
typedef struct { Entry *entries; long length, capacity; } Table;

static uint64_t hash(const char *word) {
    uint64_t state = 14695981039346656037u;
    for (; *word; word++) state = (state ^ (unsigned char)*word) * 1099511628211u;
    return state;
}

static Entry *slot(const Table *table, const char *word) {
    long at = hash(word) & (table->capacity - 1);
    while (table->entries[at].word && strcmp(table->entries[at].word, word)) at = (at + 1) & (table->capacity - 1);
    return &table->entries[at];
}

static void grow(Table *table) {
    Table larger = {calloc(table->capacity * 2, sizeof(Entry)), table->length, table->capacity * 2};
    for (long k = 0; k < table->capacity; k++)
        if (table->entries[k].word) *slot(&larger, table->entries[k].word) = table->entries[k];
    free(table->entries);
    *table = larger;
}

static void count(Table *table, const char *word) {
    if ((table->length + 1) * 4 >= table->capacity * 3) grow(table);
    Entry *entry = slot(table, word);
    if (!entry->word) {
        entry->word = strdup(word);
        table->length++;
    }
    entry->count++;
}

int main(int argc, char **argv) {
    long words = atol(argv[1]), squares = 0;
    uint64_t state = 1;
    Table table = {calloc(8, sizeof(Entry)), 0, 8};
    for (long k = 0; k < words; k++) {
        char word[8];
        long length = 2 + next_random(&state) % 5;
        for (long at = 0; at < length; at++) word[at] = 'a' + next_random(&state) % 5;
        word[length] = 0;
        count(&table, word);
    }
    for (long k = 0; k < table.capacity; k++) {
        squares += table.entries[k].count * table.entries[k].count;
        free(table.entries[k].word);
    }
    printf("%ld\n%ld\n", table.length, squares);
    free(table.entries);
}
