// Table look-ups on narrow integers: the CRC-32 of 64 KiB, over and over.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "random.h"

static uint32_t *make_table(void) {
    uint32_t *table = malloc(256 * sizeof *table);
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int bit = 0; bit < 8; bit++) crc = crc & 1 ? crc >> 1 ^ 0xedb88320 : crc >> 1;
        table[byte] = crc;
    }
    return table;
}

static uint32_t update(uint32_t crc, const uint32_t *table, const uint8_t *bytes, long length) {
    for (long k = 0; k < length; k++) crc = table[(crc ^ bytes[k]) & 255] ^ crc >> 8;
    return crc;
}

int main(int argc, char **argv) {
    long rounds = atol(argv[1]), length = 65536;
    uint64_t state = 1;
    uint32_t *table = make_table(), crc = 0xffffffff;
    uint8_t *bytes = malloc(length);
    for (long k = 0; k < length; k++) bytes[k] = next_random(&state);
    for (long round = 0; round < rounds; round++) crc = update(crc, table, bytes, length);
    printf("%u\n", ~crc);
    free(bytes);
    free(table);
}
