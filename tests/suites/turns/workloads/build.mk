# Takes WORK and STEPS, and leaves its files in the working folder.
parts := a b c
all: $(parts:%=%.o)
	@awk -v steps=$(STEPS) 'BEGIN { while (steps--) continue }'
	@cat $^ | cksum
	@rm $^ $(parts:%=%.c)
%.o: %.c
	@gcc -O1 -c $<
%.c:
	@seq $(WORK) | sed -n '0~2s/.*/int $*&(int x) { return x * & + 1; }/p' >$@
.PRECIOUS: %.c
