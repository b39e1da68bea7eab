/* ---- The host's certificates and name services ----------------------------------------------- */

/* Where each family of distributions keeps the authorities that it trusts. */
static const char *const certificate_files[] = {
    "/etc/ssl/certs/ca-certificates.crt",                /* Debian, Arch, Gentoo */
    "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", /* Fedora */
    "/etc/pki/tls/certs/ca-bundle.crt",                  /* Red Hat */
    "/etc/ssl/ca-bundle.pem",                            /* SUSE */
    "/etc/ssl/cert.pem",                                 /* Alpine */
    "/etc/pki/tls/cert.pem",
};

/* A TLS library looks where the builder's distribution has its certificates. Returns where the host has them. */
static const char *find_hosts_certificates(const char *missing) {
    const size_t count = sizeof certificate_files / sizeof *certificate_files;
    int is_wanted = is_listed(from_stub()->certificate_files, missing);
    for (size_t at = 0; at < count; at++) is_wanted |= strcmp(missing, certificate_files[at]) == 0;
    const int cause = errno;
    const char *found = NULL;
    for (size_t at = 0; is_wanted && !found && at < count; at++)
        if (syscall(SYS_faccessat, AT_FDCWD, certificate_files[at], R_OK) == 0) found = certificate_files[at];
    errno = cause;
    return found;
}

/* The host's NSS modules were built for the host's glibc. These two sources are part of glibc itself, from 2.34 on. */
static void use_only_built_in_name_services(void) {
#ifdef __GLIBC__
    static const char *const databases[] = {"aliases",   "ethers",   "group",  "gshadow", "initgroups",
                                            "netgroup",  "networks", "passwd", "rpc",     "protocols",
                                            "publickey", "services", "shadow"};
    for (size_t at = 0; at < sizeof databases / sizeof *databases; at++) __nss_configure_lookup(databases[at], "files");
    __nss_configure_lookup("hosts", "files dns");
#endif
}
