#include "os/windows/authorities.h"

#include "os/file.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_FILE_BYTES = 4 << 20, MAX_CERTIFICATE_BYTES = 32 << 10 };

#define CRYPT_FUNCTIONS(X)              \
    X(CryptStringToBinaryA)             \
    X(CertOpenStore)                    \
    X(CertAddEncodedCertificateToStore) \
    X(CertCloseStore)                   \
    X(CertCreateCertificateChainEngine) \
    X(CertFreeCertificateChainEngine)   \
    X(CertGetCertificateChain)          \
    X(CertVerifyCertificateChainPolicy) \
    X(CertFreeCertificateChain)         \
    X(CertFreeCertificateContext)

struct authorities {
    HMODULE library;
    CRYPT_FUNCTIONS(WIN32_DECLARE_FUNCTION)
    HCERTSTORE store;
    HCERTCHAINENGINE engine;
};

static bool add_certificates(struct authorities *self, const char *pem, struct error *err)
{
    static const char begin[] = "-----BEGIN CERTIFICATE-----";
    static const char end[] = "-----END CERTIFICATE-----";
    const char *start = strstr(pem, begin);

    if (!start)
        return error_set(err, "it holds no certificate in PEM form");
    for (; start; start = strstr(start + 1, begin)) {
        const char *stop = strstr(start, end);
        BYTE encoded[MAX_CERTIFICATE_BYTES];
        DWORD size = sizeof encoded;

        if (!stop ||
            !self->CryptStringToBinaryA(start, (DWORD)(stop + strlen(end) - start),
                                        CRYPT_STRING_BASE64HEADER, encoded, &size, NULL, NULL) ||
            !self->CertAddEncodedCertificateToStore(self->store, X509_ASN_ENCODING, encoded, size,
                                                    CERT_STORE_ADD_USE_EXISTING, NULL))
            return error_set(err, "it holds a damaged certificate");
    }
    return true;
}

static bool start_engine(struct authorities *self, const char *pem, struct error *err)
{
    self->library = win32_load_system_library("crypt32.dll", err);
    if (!self->library)
        return false;
#define FIND(name) &&win32_find_function(self->library, #name, &self->name)
    if (!(true CRYPT_FUNCTIONS(FIND)))
        return error_win32(err, GetLastError(), "cannot use crypt32.dll");
#undef FIND

    self->store = self->CertOpenStore(CERT_STORE_PROV_MEMORY, 0, 0, 0, NULL);
    if (!self->store)
        return error_no_memory(err);

    CERT_CHAIN_ENGINE_CONFIG config = {.cbSize = sizeof config, .hExclusiveRoot = self->store};
    return add_certificates(self, pem, err) &&
           (self->CertCreateCertificateChainEngine(&config, &self->engine) ||
            error_win32(err, GetLastError(), "cannot trust its certificates"));
}

struct authorities *authorities_open(const char *path, struct error *err)
{
    struct authorities *self = calloc(1, sizeof *self);
    struct buffer pem = {.limit = MAX_FILE_BYTES};
    bool is_open = (self || error_no_memory(err)) && file_read(path, &pem, err) &&
                   (start_engine(self, buffer_string(&pem), err) || error_wrap(err, "%s", path));

    buffer_release(&pem);
    if (is_open)
        return self;
    authorities_close(self);
    return NULL;
}

void authorities_close(struct authorities *authorities)
{
    if (!authorities)
        return;
    if (authorities->engine)
        authorities->CertFreeCertificateChainEngine(authorities->engine);
    if (authorities->store)
        authorities->CertCloseStore(authorities->store, 0);
    if (authorities->library)
        FreeLibrary(authorities->library);
    free(authorities);
}

bool authorities_vouch(const struct authorities *authorities, PCCERT_CONTEXT certificate,
                       wchar_t *host, struct error *err)
{
    char purpose[] = szOID_PKIX_KP_SERVER_AUTH;
    char *purposes[] = {purpose};
    CERT_CHAIN_PARA wanted = {sizeof wanted, {USAGE_MATCH_TYPE_AND, {1, purposes}}};
    SSL_EXTRA_CERT_CHAIN_POLICY_PARA server = {.dwAuthType = AUTHTYPE_SERVER};
    CERT_CHAIN_POLICY_PARA policy = {sizeof policy, 0, &server};
    CERT_CHAIN_POLICY_STATUS status = {sizeof status};
    PCCERT_CHAIN_CONTEXT chain = NULL;

    server.cbSize = sizeof server;
    server.pwszServerName = host;
    /* The certificate's store has the others that the server sent. None is fetched. */
    bool is_judged = authorities->CertGetCertificateChain(
                         authorities->engine, certificate, NULL, certificate->hCertStore, &wanted,
                         CERT_CHAIN_CACHE_ONLY_URL_RETRIEVAL, NULL, &chain) &&
                     authorities->CertVerifyCertificateChainPolicy(CERT_CHAIN_POLICY_SSL, chain,
                                                                   &policy, &status);
    DWORD code = is_judged ? status.dwError : GetLastError();

    /* Wine's policy lets a chain through that reaches no root at all. */
    if (is_judged && code == 0 && chain->TrustStatus.dwErrorStatus != CERT_TRUST_NO_ERROR)
        code = (DWORD)CERT_E_CHAINING;
    if (chain)
        authorities->CertFreeCertificateChain(chain);
    authorities->CertFreeCertificateContext(certificate);
    return (is_judged && code == 0) ||
           error_win32(err, code, "the CA file does not vouch for the server's certificate");
}
