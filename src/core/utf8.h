// UTF-8 as protobuf requires it: no overlong forms, no surrogates, nothing above U+10FFFF.
#ifndef TFE_UTF8_H
#define TFE_UTF8_H

#include "bytes.h"

bool tfe_is_ascii(tfe_slice text);
bool tfe_utf8_is_valid(tfe_slice text);

// Whether it is valid and free of NUL.
bool tfe_utf8_is_clean(tfe_slice text);

// Copies text so that it is valid and free of NUL, and returns the new size. A stray byte is read
// as Latin-1, which is what writers that do not convert mostly leave; NUL becomes U+FFFD.
// `out` needs room for three times the input.
size_t tfe_utf8_repair(tfe_slice text, uint8_t *out);

#endif
