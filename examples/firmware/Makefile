TARGET = thumbv7em-none-eabi
CC = clang
LD = ld.lld
OBJCOPY = llvm-objcopy
CFLAGS = --target=$(TARGET) -ffreestanding -Os -Wall -Wextra -Werror

firmware.bin: firmware.elf
	$(OBJCOPY) -O binary $< $@

firmware.elf: flash.ld main.o files.o
	$(LD) --gc-sections -T flash.ld main.o files.o -o $@

main.o: main.c files.o

# The reserve lets `ingrain update firmware.elf files` put in larger files with no new link.
files.o:
	ingrain pack files -o $@ --target $(TARGET) --reserve 4K --depfile files.d

-include files.d

run: firmware.bin
	@python3 emulate.py $<

clean:
	rm -f firmware.bin firmware.elf main.o files.o files.d files.h ingrain.h

.PHONY: run clean
