int FUNCTION(void);

int main(void) { return FUNCTION(); }
