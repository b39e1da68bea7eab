/* Gives FUNCTION, by default `answer`, which returns TEXT or else what the function INNER returns. */
#ifndef FUNCTION
#define FUNCTION answer
#endif
#define QUOTE_(text) #text
#define QUOTE(text) QUOTE_(text)

#ifdef INNER
const char *INNER(void);
const char *FUNCTION(void) { return INNER(); }
#else
const char *FUNCTION(void) { return QUOTE(TEXT); }
#endif
