/* ---- The interface --------------------------------------------------------------------------- */

typedef enum ingrain_status {
    INGRAIN_OK = 0,
    INGRAIN_NOT_FOUND = 1,
    INGRAIN_COMPRESSED = 2, /* Found, and filled in but for `data`. */
    INGRAIN_END = 3,        /* A listing has no more entries, or a seek went past the end. */
    INGRAIN_NOT_A_BUNDLE = 4,
    INGRAIN_UNKNOWN_VERSION = 5,
    INGRAIN_DAMAGED = 6,
    INGRAIN_NO_DECODER = 7,
    INGRAIN_BUFFER_TOO_SMALL = 8,
    INGRAIN_NO_MEMORY = 9,
    INGRAIN_IO_ERROR = 10 /* The disk, as for the overlay, can't be read or written; errno says why. */
} ingrain_status;

/* A bundle from a later version of ingrain may hold other numbers, up to 255. C++ allows those only in
 * an enum whose type is stated. That must be the size of C's, which is one byte on bare-metal Arm. */
#if !defined(__cplusplus) || __cplusplus < 201103L
#define INGRAIN_ENCODING_TYPE_
#elif defined(__ARM_SIZEOF_MINIMAL_ENUM) && __ARM_SIZEOF_MINIMAL_ENUM == 1
#define INGRAIN_ENCODING_TYPE_ : unsigned char
#else
#define INGRAIN_ENCODING_TYPE_ : int
#endif

typedef enum ingrain_encoding INGRAIN_ENCODING_TYPE_ {
    INGRAIN_ENCODING_NONE = 0,
    INGRAIN_ENCODING_ZSTD = 1,
    INGRAIN_ENCODING_GZIP = 2,
    INGRAIN_ENCODING_BROTLI = 3,
    INGRAIN_ENCODING_ZSTD_DICTIONARY = 4 /* Frames that need the bundle's dictionary. */
} ingrain_encoding;

/* A decoder of whole files. It must fill all `size` bytes of `out`, or fail. */
typedef ingrain_status (*ingrain_decoder)(const void *stored, size_t stored_size, void *out, size_t size);

/* Stored bytes that can be decoded alone: a zstd frame, a gzip member, or a whole file. */
typedef struct ingrain_frame {
    const unsigned char *stored, *dictionary;
    size_t stored_size, dictionary_size;
    size_t size;           /* Of the contents. */
    size_t workspace_size; /* What a stream needs for the frame. */
} ingrain_frame;

/* A decoder that gets the bundle's dictionary, and can stream unless its last three members are NULL. */
typedef struct ingrain_engine {
    ingrain_status (*decode)(const ingrain_frame *whole, void *out);
    /* Narrows `frame` from the rest of a file to the first frame in it, and sets its `workspace_size`. */
    ingrain_status (*measure)(ingrain_frame *frame);
    /* The workspace is aligned to 16, and is never cleaned up. */
    ingrain_status (*begin)(void *workspace, const ingrain_frame *frame);
    /* Gives exactly the next `size` bytes. With `is_last`, the frame must end after them. */
    ingrain_status (*next)(void *workspace, unsigned char *out, size_t size, int is_last);
} ingrain_engine;

/* A function, since C cannot initialise a constant with the address of a DLL's data. */
typedef const ingrain_engine *(*ingrain_engine_getter)(void);

/* For making a handle. Either may be NULL. Ours are ingrain_decode_zstd and ingrain_decode_gzip. */
typedef struct ingrain_decoders {
    ingrain_engine_getter zstd, gzip;
} ingrain_decoders;

/* A codec's place in a handle is its encoding, less one. */
enum { INGRAIN_CODEC_COUNT_ = 3 };

/* A handle. It owns nothing, and may be copied. */
typedef struct ingrain_bundle {
    /* Finds a linked bundle. It is a function since C cannot initialise a constant with an imported
     * address or a linked size. If it is NULL, the bundle is at `bytes_`. */
    const unsigned char *(*locate_)(size_t *size);
    const unsigned char *bytes_;
    size_t size_;
    ingrain_engine_getter engines_[INGRAIN_CODEC_COUNT_];
    ingrain_decoder functions_[INGRAIN_CODEC_COUNT_]; /* Each serves only if there is no engine. */
} ingrain_bundle;

#define INGRAIN_HASH_SIZE 32

typedef struct ingrain_file {
    const char *path;            /* UTF-8, with a NUL and no leading slash. */
    const unsigned char *data;   /* The contents and a NUL; NULL while they are compressed. */
    size_t size;                 /* Of the contents, uncompressed. */
    const unsigned char *stored; /* The bytes as they lie in the bundle. */
    size_t stored_size;
    ingrain_encoding encoding; /* Of `stored`. */
    const unsigned char *hash; /* BLAKE3 of the contents; NULL in a compact index or the overlay. */
    void *owned_;
} ingrain_file;

/* A file or subfolder in a listing. A folder's path and name have no NUL after them. */
typedef struct ingrain_entry {
    const char *path;
    size_t path_size;
    const char *name; /* The last part of `path`. */
    size_t name_size;
    int is_folder;
    ingrain_file file; /* As ingrain_find fills it in; empty for a folder. */
} ingrain_entry;

/* A bundle whose header has been checked. A compact index has no slots. */
typedef struct ingrain_index_ {
    const unsigned char *bytes, *slots, *entries, *hashes, *names;
    size_t count, slot_count, names_size, settings_size, dictionary_size;
} ingrain_index_;

typedef struct ingrain_listing {
    ingrain_index_ index_;
    size_t next_, end_, name_at_;
} ingrain_listing;

/* A file that is read piece by piece. It may be moved, but serves one thread at a time. */
typedef struct ingrain_stream {
    ingrain_file file; /* For its path, size and hash. */
    uint64_t position; /* Of the next read. Only ingrain_stream_seek may set it. */
    const ingrain_engine *engine_;
    void *(*resize_)(void *block, size_t size); /* NULL unless the workspace is on the heap. */
    unsigned char *workspace_;
    size_t workspace_size_;
    ingrain_frame frame_;
    size_t frame_start_;  /* The position of the frame's first byte. */
    size_t decoded_;      /* How much of the frame the decoder has given; SIZE_MAX if it has not begun. */
    size_t mark_count_;   /* How many marks are filled in. */
    unsigned mark_shift_; /* log2 of the distance between marks. */
} ingrain_stream;

/* Looks a path up, ignoring one leading slash. Nothing is copied, and nothing needs closing.
 * Functions that end in _n take a path's length in place of its NUL. */
INGRAIN_INLINE_ ingrain_status ingrain_find(const ingrain_bundle *bundle, const char *path, ingrain_file *file);
INGRAIN_INLINE_ ingrain_status ingrain_find_n(const ingrain_bundle *bundle, const char *path, size_t path_size,
                                              ingrain_file *file);

/* Gives `data` for any file: the one in `overlay_dir` if there is one, else the bundle's, decompressed.
 * `overlay_dir` may be NULL. After a failure there is nothing to close, but closing does no harm. */
INGRAIN_INLINE_ ingrain_status ingrain_open(const ingrain_bundle *bundle, const char *overlay_dir, const char *path,
                                            ingrain_file *file);
INGRAIN_INLINE_ ingrain_status ingrain_open_n(const ingrain_bundle *bundle, const char *overlay_dir, const char *path,
                                              size_t path_size, ingrain_file *file);
INGRAIN_INLINE_ void ingrain_close(ingrain_file *file);

/* Copies or decompresses a file's `size` bytes into `buffer`, with no NUL. */
INGRAIN_INLINE_ ingrain_status ingrain_read(const ingrain_bundle *bundle, const ingrain_file *file, void *buffer,
                                            size_t capacity);

/* Opens a stored or compressed file at its start. After a failure there is nothing to close, but closing does
 * no harm. */
INGRAIN_INLINE_ ingrain_status ingrain_stream_open(const ingrain_bundle *bundle, const char *path,
                                                   ingrain_stream *stream);
INGRAIN_INLINE_ ingrain_status ingrain_stream_open_n(const ingrain_bundle *bundle, const char *path, size_t path_size,
                                                     ingrain_stream *stream);

/* The same with no heap. The workspace needs no alignment, and is in use until the stream is closed.
 * ingrain_stream_workspace gives the size that a file needs: 0 if it is not compressed. */
INGRAIN_INLINE_ ingrain_status ingrain_stream_open_in(const ingrain_bundle *bundle, const char *path, void *workspace,
                                                      size_t workspace_size, ingrain_stream *stream);
INGRAIN_INLINE_ ingrain_status ingrain_stream_workspace(const ingrain_bundle *bundle, const char *path, size_t *size);

/* With INGRAIN_OK, `*got` is less than `capacity` only at the end of the file. */
INGRAIN_INLINE_ ingrain_status ingrain_stream_read(ingrain_stream *stream, void *buffer, size_t capacity, size_t *got);

/* `offset` is in the uncompressed contents. Past the end, it goes to the end and gives INGRAIN_END. */
INGRAIN_INLINE_ ingrain_status ingrain_stream_seek(ingrain_stream *stream, uint64_t offset);
INGRAIN_INLINE_ void ingrain_stream_close(ingrain_stream *stream);

/* All files, by folder and then name. ingrain_at answers as ingrain_find does. A bundle with a damaged
 * header counts 0. */
INGRAIN_INLINE_ size_t ingrain_count(const ingrain_bundle *bundle);
INGRAIN_INLINE_ ingrain_status ingrain_at(const ingrain_bundle *bundle, size_t position, ingrain_file *file);

/* One folder: its files, then its subfolders. The top is "" or "/". ingrain_next gives INGRAIN_OK for
 * each entry, compressed or not, and then INGRAIN_END. A listing that failed is at its end. */
INGRAIN_INLINE_ ingrain_status ingrain_list(const ingrain_bundle *bundle, const char *folder, ingrain_listing *listing);
INGRAIN_INLINE_ ingrain_status ingrain_list_n(const ingrain_bundle *bundle, const char *folder, size_t folder_size,
                                              ingrain_listing *listing);
INGRAIN_INLINE_ ingrain_status ingrain_next(ingrain_listing *listing, ingrain_entry *entry);

/* The last value of `key` in the bundle's settings, or NULL. */
INGRAIN_INLINE_ const char *ingrain_setting(const ingrain_bundle *bundle, const char *key);

/* A handle for the bytes of a .ingrain file, which must outlive it. `decoders` may be NULL. */
INGRAIN_INLINE_ ingrain_status ingrain_from_memory(const void *bytes, size_t size, const ingrain_decoders *decoders,
                                                   ingrain_bundle *bundle);

/* A handle for dlsym(library, "NAME_anchor"), good while the library is loaded. NULL is not found. */
INGRAIN_INLINE_ ingrain_status ingrain_from_symbol(const void *symbol, const ingrain_decoders *decoders,
                                                   ingrain_bundle *bundle);

/* Gives a handle, or a copy of a constant one, its decoder for zstd, gzip or brotli. */
INGRAIN_INLINE_ ingrain_status ingrain_set_engine(ingrain_bundle *bundle, ingrain_encoding encoding,
                                                  ingrain_engine_getter engine);
INGRAIN_INLINE_ ingrain_status ingrain_set_decoder(ingrain_bundle *bundle, ingrain_encoding encoding,
                                                   ingrain_decoder decoder);

INGRAIN_INLINE_ const char *ingrain_status_text(ingrain_status status);

/* The decoders in ingrain_zstd.c and ingrain_inflate.c, for generated headers. A shared library that shares its
 * bundle compiles those with INGRAIN_EXPORT_DECODERS. */
#if defined(INGRAIN_EXPORT_DECODERS) && (defined(_WIN32) || defined(__CYGWIN__))
#define INGRAIN_DECODER_ INGRAIN_EXTERN_C_ __declspec(dllexport)
#elif defined(INGRAIN_EXPORT_DECODERS)
#define INGRAIN_DECODER_ INGRAIN_EXTERN_C_ __attribute__((__visibility__("default")))
#else
#define INGRAIN_DECODER_ INGRAIN_EXTERN_C_
#endif
INGRAIN_DECODER_ const ingrain_engine *ingrain_standalone_zstd_(void);
INGRAIN_DECODER_ const ingrain_engine *ingrain_standalone_gzip_(void);
