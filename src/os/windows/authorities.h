/* The certificate authorities of a PEM file, trusted instead of the system's and without touching
 * its stores. */
#pragma once
#include "os/windows/win32.h"

#include <wincrypt.h>

struct authorities;

/* Reads the file and loads crypt32.dll. */
struct authorities *authorities_open(const char *path, struct error *err);
void authorities_close(struct authorities *authorities);

/* Whether one of them stands behind a server's certificate for that host. Frees the certificate.
 * Any thread. */
bool authorities_vouch(const struct authorities *authorities, PCCERT_CONTEXT certificate,
                       wchar_t *host, struct error *err);
