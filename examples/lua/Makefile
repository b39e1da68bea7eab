# `make greet` builds a C program with Lua inside. `make greet-lua` needs no compiler and no Lua.
LUA ?= lua5.4
CFLAGS ?= -O2 -Wall -Wextra -Werror

greet: main.c scripts.o ingrain_lua.h
	$(CC) $(CFLAGS) main.c scripts.o $(shell pkg-config --cflags --libs $(LUA)) -o $@

greet-lua: $(wildcard scripts/*)
	ingrain lua scripts/main.lua scripts/greeting.txt -o $@

scripts.o:
	ingrain pack scripts -o $@ --depfile scripts.d

ingrain_lua.h:
	ingrain runtime .

-include scripts.d
