/* The case puts the headers first, in an order of its choice, and names the function. */
static const ingrain_bundle *const bundles[] = {one, two};

#ifdef __cplusplus
extern "C" int FUNCTION(int which);
#endif

int FUNCTION(int which) {
    ingrain_file file;
    if (ingrain_open(bundles[which], NULL, "a", &file) || file.data[499] != 'a') return 0;
    which = file.encoding;
    ingrain_close(&file);
    return which;
}
