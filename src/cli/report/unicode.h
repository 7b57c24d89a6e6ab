/* Names and messages may hold any bytes. */
#pragma once

/* The bytes in the UTF-8 character at `text`; 0 if it is cut short, overlong, a surrogate or past U+10FFFF. */
int unicode_length(const unsigned char *text);

/* A copy that is one line of valid UTF-8, with \xNN for each control character and each stray byte. Different texts
 * stay different. The caller frees it; NULL if memory runs out. */
char *unicode_printable(const char *text);
