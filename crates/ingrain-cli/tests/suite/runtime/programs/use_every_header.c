/* The case puts an #include for each header first. */
size_t use(void);
size_t use(void) {
    return ingrain_count(scripts) + ingrain_count(bare) + ingrain_count(packed) + fixed[0] + fixed_size + *fixed_end +
           updatable[0] + updatable_size + *updatable_end + array[0];
}
