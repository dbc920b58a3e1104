/* What every fuzz target includes. docs/fuzzing.md says how they are run. */
#pragma once
#include "base/bytes.h"
#include "model/value.h"

/* Each target defines this. It keeps nothing that the next input could notice. */
void fuzz_one(struct bytes input);

/* NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A broken promise is a finding, as a crash is. */
#define FUZZ_CHECK(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *condition, const char *file, int line);
/* Checks that it is valid UTF-8, and so lets the sanitizer see all of it. */
void fuzz_check_text(struct text text);
void fuzz_check_value(struct value value);

/* An input of several parts has `<|>` between them. False once rest is empty. */
bool fuzz_next_part(struct bytes *rest, struct bytes *part);

/* The path of a name in a folder that goes when the program ends. Valid until the next call. */
const char *fuzz_path(const char *name);
/* Writes that file and the folders on the way, and returns its path likewise. */
const char *fuzz_write(const char *name, struct bytes content);
