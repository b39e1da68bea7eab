CFLAGS ?= -O2 -Wall -Wextra -Werror

server: server.c site.o
	$(CC) $(CFLAGS) server.c site.o -lz -o $@

# Writes site.h and ingrain.h too. The depfile notices added and removed files.
site.o:
	ingrain pack site -o $@ --compress gzip --depfile site.d

-include site.d

clean:
	rm -f server site.o site.d site.h ingrain.h

.PHONY: clean
