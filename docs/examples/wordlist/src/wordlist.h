/* A set of words. The guide for C and C++ projects finds its leak and its untested function. */
#include <stdbool.h>
#include <stddef.h>

struct wordlist {
    char **words;
    size_t count;
};

bool wordlist_has(const struct wordlist *list, const char *word);
void wordlist_add(struct wordlist *list, const char *word);
void wordlist_remove(struct wordlist *list, const char *word);
void wordlist_clear(struct wordlist *list);
