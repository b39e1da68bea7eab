/* Serves the packed folder `site` on loopback, one request at a time.
 *
 *     make && ./server 8080
 *
 * Port 0 picks a free one. Nothing is hashed or compressed here: both were done by `ingrain pack`.
 */

#include <arpa/inet.h>
#include <ctype.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#include "site.h"

enum { REQUEST_MAX = 8192, ETAG_BYTES = 16 };

struct request {
    char path[REQUEST_MAX + sizeof "index.html"];
    const char *if_none_match;
    int is_head, takes_gzip;
};

static const char *content_type(const char *path) {
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"}, {".css", "text/css"},  {".js", "text/javascript"},
        {".json", "application/json"},         {".png", "image/png"}, {".svg", "image/svg+xml"},
    };
    const char *ending = strrchr(path, '.');
    for (size_t n = 0; ending && n < sizeof types / sizeof *types; n++)
        if (!strcmp(ending, types[n][0])) return types[n][1];
    return "application/octet-stream";
}

/* Drops the query and undoes %xx. A bundle has no "..", so no path is dangerous. */
static int decode_path(const char *target, char *path) {
    if (*target != '/') return 0;
    for (; *target && *target != '?'; target++) {
        unsigned byte = (unsigned char)*target;
        if (byte == '%') {
            if (!isxdigit((unsigned char)target[1]) || !isxdigit((unsigned char)target[2])) return 0;
            if (sscanf(target + 1, "%2x", &byte) != 1 || byte == 0) return 0;
            target += 2;
        }
        *path++ = (char)byte;
    }
    strcpy(path, path[-1] == '/' ? "index.html" : "");
    return 1;
}

static int allows_gzip(const char *codings) {
    const char *gzip = strstr(codings, "gzip");
    double quality = 1;
    if (gzip) sscanf(gzip, "gzip ; q=%lf", &quality);
    return gzip && quality > 0;
}

/* Returns the status to refuse the request with, or NULL. `request` points into `text`. */
static const char *parse(char *text, struct request *request) {
    const char *method = strtok(text, " "), *target = strtok(NULL, " "), *version = strtok(NULL, "\r\n");
    if (!version || !decode_path(target, request->path)) return "400 Bad Request";
    request->is_head = !strcmp(method, "HEAD");
    if (!request->is_head && strcmp(method, "GET")) return "501 Not Implemented";
    for (const char *line; (line = strtok(NULL, "\r\n"));) {
        if (!strncasecmp(line, "If-None-Match:", 14)) request->if_none_match = line + 14;
        if (!strncasecmp(line, "Accept-Encoding:", 16)) request->takes_gzip = allows_gzip(line + 16);
    }
    return NULL;
}

static const char *send_file(FILE *client, const struct request *request) {
    ingrain_file file;
    ingrain_status status = ingrain_find(site, request->path, &file);
    if (status == INGRAIN_NOT_FOUND) return "404 Not Found";
    if (status != INGRAIN_OK && status != INGRAIN_COMPRESSED) return "500 Internal Server Error";

    /* The two forms of one file need different tags. */
    int as_gzip = file.encoding == INGRAIN_ENCODING_GZIP && request->takes_gzip;
    char etag[2 * ETAG_BYTES + sizeof "\"-gzip\""] = "\"", *end = etag + 1;
    for (int n = 0; n < ETAG_BYTES; n++) end += snprintf(end, 3, "%02x", file.hash[n]);
    strcpy(end, as_gzip ? "-gzip\"" : "\"");

    int is_cached = request->if_none_match && strstr(request->if_none_match, etag);
    if (!is_cached && !as_gzip && ingrain_open(site, NULL, request->path, &file) != INGRAIN_OK)
        return "500 Internal Server Error";
    size_t size = as_gzip ? file.stored_size : file.size;
    fprintf(client, "HTTP/1.1 %s\r\nConnection: close\r\nETag: %s\r\nVary: Accept-Encoding\r\n",
            is_cached ? "304 Not Modified" : "200 OK", etag);
    if (!is_cached)
        fprintf(client, "Content-Type: %s\r\nContent-Length: %zu\r\n%s", content_type(file.path), size,
                as_gzip ? "Content-Encoding: gzip\r\n" : "");
    fputs("\r\n", client);
    if (!is_cached && !request->is_head) fwrite(as_gzip ? file.stored : file.data, 1, size, client);
    ingrain_close(&file);
    return NULL;
}

static void serve(int connection) {
    /* Browsers open connections that they never use. */
    struct timeval patience = {.tv_sec = 5};
    setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);

    char text[REQUEST_MAX] = "";
    size_t size = 0;
    ssize_t got;
    while (!strstr(text, "\r\n\r\n") && (got = read(connection, text + size, sizeof text - 1 - size)) > 0)
        size += (size_t)got;

    FILE *client = fdopen(connection, "w");
    if (!client) {
        close(connection);
        return;
    }
    struct request request = {.if_none_match = NULL};
    const char *refusal = strstr(text, "\r\n\r\n") ? parse(text, &request) : "400 Bad Request";
    if (!refusal) refusal = send_file(client, &request);
    if (refusal) fprintf(client, "HTTP/1.1 %s\r\nConnection: close\r\nContent-Length: 0\r\n\r\n", refusal);
    fclose(client);
}

int main(int argc, char **argv) {
    struct sockaddr_in address = {.sin_family = AF_INET};
    socklen_t size = sizeof address;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    address.sin_port = htons((uint16_t)(argc > 1 ? atoi(argv[1]) : 8080));

    int listener = socket(AF_INET, SOCK_STREAM, 0), yes = 1;
    if (listener < 0 || setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) ||
        bind(listener, (struct sockaddr *)&address, size) || listen(listener, SOMAXCONN) ||
        getsockname(listener, (struct sockaddr *)&address, &size)) {
        perror("server");
        return 1;
    }
    signal(SIGPIPE, SIG_IGN);
    printf("http://127.0.0.1:%d/\n", ntohs(address.sin_port));
    fflush(stdout);
    for (;;) {
        int connection = accept(listener, NULL, NULL);
        if (connection >= 0) serve(connection);
    }
}
