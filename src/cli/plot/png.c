#include "png.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { BITS_PER_SAMPLE = 8, COLOUR_WITH_ALPHA = 6 };

static void store_big_endian(unsigned char *bytes, uint32_t number)
{
    for (int k = 0; k < 4; k++)
        bytes[k] = (unsigned char)(number >> (24 - 8 * k));
}

static void print_chunk(FILE *out, const char *type, const unsigned char *data, size_t size)
{
    unsigned char length[4], sum[4];

    store_big_endian(length, (uint32_t)size);
    store_big_endian(sum, (uint32_t)crc32(crc32(0, (const unsigned char *)type, 4), data, (uInt)size));
    fwrite(length, 1, sizeof length, out);
    fputs(type, out);
    fwrite(data, 1, size, out);
    fwrite(sum, 1, sizeof sum, out);
}

bool png_print(FILE *out, const struct image *image)
{
    size_t line = 1 + (size_t)image->width * sizeof *image->pixels; /* its first byte, 0, asks for no filter */
    uLongf size = line * (size_t)image->height, packed_size = compressBound(size);
    unsigned char *lines = calloc(size, 1), *packed = malloc(packed_size);
    unsigned char header[13] = {[8] = BITS_PER_SAMPLE, [9] = COLOUR_WITH_ALPHA};
    bool is_packed;

    for (int y = 0; lines && y < image->height; y++)
        memcpy(lines + y * line + 1, image->pixels + y * image->width, line - 1);
    is_packed = lines && packed && compress(packed, &packed_size, lines, size) == Z_OK;
    if (is_packed) {
        store_big_endian(header, (uint32_t)image->width);
        store_big_endian(header + 4, (uint32_t)image->height);
        fputs("\x89PNG\r\n\x1A\n", out);
        print_chunk(out, "IHDR", header, sizeof header);
        print_chunk(out, "IDAT", packed, packed_size);
        print_chunk(out, "IEND", header, 0);
    }
    free(lines);
    free(packed);
    return is_packed;
}

static void print_base64(FILE *out, const unsigned char *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

    for (size_t first = 0; first < size; first += 3) {
        uint32_t group = 0;

        for (size_t k = first; k < first + 3; k++)
            group = group << 8 | (k < size ? bytes[k] : 0);
        for (size_t k = 0; k < 4; k++)
            fputc(first + k <= size ? digits[group >> (18 - 6 * k) & 63] : '=', out);
    }
}

bool png_print_address(FILE *out, const struct image *image)
{
    char *bytes = NULL;
    size_t size;
    FILE *memory = open_memstream(&bytes, &size);
    bool is_whole = memory && png_print(memory, image) && !ferror(memory);

    if (memory && fclose(memory) == 0 && is_whole) {
        fputs("data:image/png;base64,", out);
        print_base64(out, (const unsigned char *)bytes, size);
    } else {
        is_whole = false;
    }
    free(bytes);
    return is_whole;
}
