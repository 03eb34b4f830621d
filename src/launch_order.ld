/*
 * Puts the functions that a plain count runs side by side, so that a launch maps a few pages of
 * code and not all. `./dev launch-order` writes the list. One that is out of date only costs time.
 */
SECTIONS {
  .text.launch : {
    *crt1.o(.text) *crtbegin*.o(.text) *libgcc.a:*(.text) *(.text.startup.main)
    *(.text.__popcountdi2 .text.__popcountdi2.*)
  }
} INSERT BEFORE .text;
