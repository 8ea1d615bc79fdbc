#include <stdio.h>

#include "wordlist.h"

int main(void) {
    struct wordlist list = {0};
    for (int number = 0; number < 500; number++) {
        char word[16];
        snprintf(word, sizeof word, "word%d", number);
        wordlist_add(&list, word);
    }
    wordlist_add(&list, "word7");
    bool right = list.count == 500 && wordlist_has(&list, "word499") && !wordlist_has(&list, "x");
    wordlist_clear(&list);
    return !right;
}
