#include "wordlist.h"

#include <stdlib.h>
#include <string.h>

static void *xrealloc(void *block, size_t bytes) {
    block = realloc(block, bytes);
    if (!block) abort();
    return block;
}

static size_t position(const struct wordlist *list, const char *word) {
    size_t at = 0;
    while (at < list->count && strcmp(list->words[at], word) != 0) at++;
    return at;
}

bool wordlist_has(const struct wordlist *list, const char *word) {
    return position(list, word) < list->count;
}

void wordlist_add(struct wordlist *list, const char *word) {
    char *copy = strcpy(xrealloc(NULL, strlen(word) + 1), word);
    if (wordlist_has(list, word)) return;
    list->words = xrealloc(list->words, (list->count + 1) * sizeof *list->words);
    list->words[list->count++] = copy;
}

void wordlist_remove(struct wordlist *list, const char *word) {
    size_t at = position(list, word);
    if (at == list->count) return;
    free(list->words[at]);
    list->words[at] = list->words[--list->count];
}

void wordlist_clear(struct wordlist *list) {
    while (list->count) free(list->words[--list->count]);
    free(list->words);
    list->words = NULL;
}
