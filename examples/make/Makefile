# make && ./app
app: main.o assets.o
	$(CC) $(LDFLAGS) $^ $(LDLIBS) -o $@

main.o: assets.h

assets.o:
	ingrain pack assets -o $@ --depfile assets.d
-include assets.d

# The header comes with the object. It keeps its time if unchanged, so new data needs no compiler.
assets.h: assets.o ;
