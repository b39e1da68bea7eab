/* headers */

int main(void) {
    /* body */
    return 0;
}
