#include <stdio.h>

#define PRINT(function)                                                                                                \
    {                                                                                                                  \
        int function(void);                                                                                            \
        printf("%d", function());                                                                                      \
    }

int main(void) {
    /* functions */
    return 0;
}
