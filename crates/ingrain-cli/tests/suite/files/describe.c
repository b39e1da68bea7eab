/* usage: describe [PREFIX LAYER]... <paths. Prints a line for each path, having read it in every way. */

#define INGRAIN_STANDALONE_GZIP
#include "check.h"
#include "ingrain_fs.h"

static unsigned char buffer[100000];

static void check_stream(const ingrain_fs *fs, const char *path, const ingrain_file *file) {
    const size_t half = file->size / 2;
    ingrain_fs_stream stream;
    size_t got;
    CHECK(!ingrain_fs_stream_open(fs, path, &stream) && stream.size == file->size);
    CHECK(ingrain_fs_stream_seek(&stream, file->size + 1) == INGRAIN_END && !ingrain_fs_stream_seek(&stream, half));
    CHECK(!ingrain_fs_stream_read(&stream, buffer, sizeof buffer, &got) && got == file->size - half);
    CHECK(!memcmp(buffer, file->data + half, got));
    ingrain_fs_stream_close(&stream);
}

static void check_stdio(const ingrain_fs *fs, const char *path, const ingrain_file *file) {
    const long size = (long)file->size;
    FILE *opened = ingrain_fs_fopen(fs, path);
    CHECK(opened && !fseek(opened, 0, SEEK_END) && ftell(opened) == size);
    CHECK(!fseek(opened, 7, SEEK_CUR) && ftell(opened) == size + 7 && fgetc(opened) == EOF && feof(opened));
    CHECK(!fseek(opened, -(size / 2), SEEK_END) && fread(buffer, 1, sizeof buffer, opened) == file->size / 2);
    CHECK(!memcmp(buffer, file->data + size - size / 2, file->size / 2));
    rewind(opened);
    CHECK(fread(buffer, 1, sizeof buffer, opened) == file->size && !memcmp(buffer, file->data, file->size));
    CHECK(fseek(opened, -1, SEEK_SET) != 0 && !ferror(opened) && fputc('x', opened) == EOF);
    fclose(opened);
}

static void describe(const ingrain_fs *fs, const char *path) {
    ingrain_fs_listing listing;
    ingrain_fs_info info;
    ingrain_file file;
    const ingrain_status status = ingrain_fs_stat(fs, path, &info);
    const ingrain_status listed = ingrain_fs_list(fs, path, &listing), opened = ingrain_fs_open(fs, path, &file);
    uint32_t sum = 0;
    size_t at;
    if (status != INGRAIN_OK) {
        CHECK(status == INGRAIN_NOT_FOUND && listed == status && opened == status);
        CHECK(!ingrain_fs_fopen(fs, path) && errno == ENOENT);
        printf("absent");
    } else if (info.is_folder) {
        CHECK(!listed && opened == INGRAIN_NOT_FOUND && !ingrain_fs_fopen(fs, path) && errno == EISDIR);
        printf("folder %d", (int)info.layer);
        for (at = 0; at < listing.count; at++) {
            const ingrain_fs_entry *entry = &listing.entries[at];
            printf(" %s%c%d", entry->name, entry->is_folder ? '/' : ':', (int)entry->layer);
        }
    } else {
        CHECK(listed == INGRAIN_NOT_FOUND && !opened && file.size == info.size && file.data[file.size] == 0);
        check_stream(fs, path, &file);
        check_stdio(fs, path, &file);
        for (at = 0; at < file.size; at++) sum = sum * 31 + file.data[at];
        printf("file %d %d %lu", (int)info.layer, (int)file.size, (unsigned long)sum);
    }
    puts("");
    ingrain_fs_listing_close(&listing);
    ingrain_close(&file);
}

int main(int count, char **arguments) {
    ingrain_fs *fs = ingrain_fs_new();
    ingrain_fs_options options = {0};
    char line[1000];
    int at;
    options.decoders.gzip = ingrain_decode_gzip;
    for (at = 1; at < count; at += 2) CHECK(!ingrain_fs_add_path(fs, arguments[at], arguments[at + 1], &options));
    while (fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "\n")] = '\0';
        describe(fs, line);
    }
    ingrain_fs_free(fs);
    return 0;
}
