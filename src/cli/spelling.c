#include "spelling.h"

#include <glib.h>
#include <string.h>

enum { LONGEST = 32 };

/* Insertions, deletions, replacements and swaps of neighbours (Damerau), with no regard to the case of `typed`. */
static size_t edit_distance(const char *typed, size_t m, const char *word, size_t n)
{
    size_t d[LONGEST + 1][LONGEST + 1];

    for (size_t i = 0; i <= m; i++)
        for (size_t j = 0; j <= n; j++) {
            if (i == 0 || j == 0) {
                d[i][j] = i + j;
                continue;
            }
            d[i][j] = MIN(d[i - 1][j], d[i][j - 1]) + 1;
            d[i][j] = MIN(d[i][j], d[i - 1][j - 1] + (g_ascii_tolower(typed[i - 1]) != word[j - 1]));
            if (i > 1 && j > 1 && typed[i - 1] == word[j - 2] && typed[i - 2] == word[j - 1])
                d[i][j] = MIN(d[i][j], d[i - 2][j - 2] + 1);
        }
    return d[m][n];
}

void guess_consider(struct guess *guess, const char *word)
{
    size_t length = strlen(word), distance;

    if (guess->length > LONGEST || length > LONGEST)
        return;
    distance = edit_distance(guess->typed, guess->length, word, length);
    if (guess->length >= 3 && strncmp(guess->typed, word, guess->length) == 0)
        distance = MIN(distance, 1); /* an abbreviation */
    if (distance <= (length + 1) / 3 && (!guess->best || distance < guess->distance)) {
        guess->best = word;
        guess->distance = distance;
    }
}
