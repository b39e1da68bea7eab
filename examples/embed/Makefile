# `make run` embeds greeting.txt, links it into a program and runs that.
INGRAIN ?= ingrain

hello: main.c greeting_txt.o
	$(CC) $(CFLAGS) $^ -o $@

# This writes greeting_txt.h too.
greeting_txt.o: greeting.txt
	$(INGRAIN) embed $<

.PHONY: run
run: hello
	./hello
