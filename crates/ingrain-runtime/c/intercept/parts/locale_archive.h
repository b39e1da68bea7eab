/* ---- The format of glibc's archive of locales ------------------------------------------------
 *
 *     header | a hash table of names | the names | a record for each locale | each category's file
 */

#ifdef __GLIBC__

#define ARCHIVE_PATH "/usr/lib/locale/locale-archive"
#define ARCHIVE_MAGIC 0xde020109u

enum { CATEGORY_COUNT = 13 };

/* By a category's number: its file in a locale's folder. LC_ALL has none. */
static const char *const category_files[CATEGORY_COUNT] = {"LC_CTYPE",
                                                           "LC_NUMERIC",
                                                           "LC_TIME",
                                                           "LC_COLLATE",
                                                           "LC_MONETARY",
                                                           "LC_MESSAGES/SYS_LC_MESSAGES",
                                                           NULL,
                                                           "LC_PAPER",
                                                           "LC_NAME",
                                                           "LC_ADDRESS",
                                                           "LC_TELEPHONE",
                                                           "LC_MEASUREMENT",
                                                           "LC_IDENTIFICATION"};

typedef struct archive_header {
    uint32_t magic, serial;
    struct {
        uint32_t offset, used, size;
    } slots, strings, records, checksums;
} archive_header;

/* A free one has no name. */
typedef struct archive_slot {
    uint32_t hash, name_offset, record_offset;
} archive_slot;

typedef struct archive_record {
    uint32_t users;
    struct {
        uint32_t offset, size;
    } categories[CATEGORY_COUNT];
} archive_record;

#endif
