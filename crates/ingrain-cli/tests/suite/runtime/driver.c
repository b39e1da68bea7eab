/* The driver for ingrain.h. */

#include "driver.h"

static void describe(ingrain_status status, const ingrain_file *file) {
    printf("%d", (int)status);
    if (status != INGRAIN_OK && status != INGRAIN_COMPRESSED) return;
    print_hex(" =", file->path, strlen(file->path));
    printf(" %lu %d", (unsigned long)file->size, encoding_number(file->encoding));
    print_hex(" ", file->hash, file->hash ? INGRAIN_HASH_SIZE : 0);
    if (file->data)
        print_hex(" ", file->data, file->size);
    else
        print_hex(" ", file->stored, file->stored_size < 2 ? 0 : 2);
}

static void answer_open(const char *path, size_t size) {
    ingrain_file file;
    ingrain_status status = ingrain_open_n(&handle, overlay, path, size, &file);
    printf("%d", (int)status);
    if (status == INGRAIN_OK) {
        size_t slash = *path == '/';
        /* Only damage takes the NUL from contents that lie in the bundle. */
        if (file.data[file.size] && (file.owned_ || !is_damaged)) abort();
        if (memcmp(file.path, path + slash, size - slash) || file.path[size - slash]) abort();
        print_hex(" ", file.data, file.size);
    }
    ingrain_close(&file);
}

static void answer_read(const char *path, size_t size, int has_room) {
    ingrain_file file;
    ingrain_status status = ingrain_find_n(&handle, path, size, &file);
    size_t capacity = has_room ? file.size : 0;
    void *buffer = capacity ? malloc(capacity) : NULL;
    if (status == INGRAIN_OK || status == INGRAIN_COMPRESSED) status = ingrain_read(&handle, &file, buffer, capacity);
    printf("%d", (int)status);
    if (status == INGRAIN_OK && has_room) print_hex(" ", buffer, capacity);
    free(buffer);
}

static void answer_stream(const char *path, size_t size) {
    static const size_t quarters[SEEKS] = QUARTERS;
    ingrain_stream stream;
    ingrain_status status = ingrain_stream_open_n(&handle, path, size, &stream);
    char *all = (char *)malloc(stream.file.size + PIECE + SEEKS * SIP);
    size_t total = 0, got = PIECE, seek;
    for (; status == INGRAIN_OK && got == PIECE; total += got)
        status = ingrain_stream_read(&stream, all + total, PIECE, &got);
    for (seek = 0; status == INGRAIN_OK && seek < SEEKS; seek++, total += got) {
        if (ingrain_stream_seek(&stream, stream.file.size * quarters[seek] / 4) != INGRAIN_OK) abort();
        status = ingrain_stream_read(&stream, all + total, SIP, &got);
    }
    printf("%d", (int)status);
    if (status == INGRAIN_OK) print_hex(" ", all, total);
    ingrain_stream_close(&stream);
    free(all);
}

static void answer_list(const char *path, size_t size) {
    ingrain_listing listing;
    ingrain_entry entry;
    ingrain_status status;
    printf("%d", (int)ingrain_list_n(&handle, path, size, &listing));
    while ((status = ingrain_next(&listing, &entry)) != INGRAIN_END) {
        if (status != INGRAIN_OK) {
            printf(";%d", (int)status);
            continue;
        }
        if (entry.file.path != (entry.is_folder ? NULL : entry.path)) abort();
        print_hex(entry.is_folder ? ";folder =" : ";file =", entry.path, entry.path_size);
        print_hex(" =", entry.name, entry.name_size);
    }
}

static void answer(const char *verb, const char *path, size_t size) {
    ingrain_file file;
    size_t position;
    if (!strcmp(verb, "find")) describe(ingrain_find_n(&handle, path, size, &file), &file);
    if (!strcmp(verb, "open")) answer_open(path, size);
    if (!strcmp(verb, "read")) answer_read(path, size, 1);
    if (!strcmp(verb, "cramp")) answer_read(path, size, 0);
    if (!strcmp(verb, "stream")) answer_stream(path, size);
    if (!strcmp(verb, "list")) answer_list(path, size);
    for (position = 0; !strcmp(verb, "files") && position < ingrain_count(&handle); position++) {
        putchar(';');
        describe(ingrain_at(&handle, position, &file), &file);
    }
}
