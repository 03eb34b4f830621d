/*
 * Gives the engine's image a fixed size. The kernel puts the program's anonymous mappings around
 * it, so its size decides their addresses, and with them the misses and any hash of a pointer.
 * Baselines hold those counts, so the size must be the same for every compiler and every release.
 *
 * If the linker cannot move backwards here, the engine has outgrown it: map a table with
 * memory_map() instead.
 */
SECTIONS {
  .padding (NOLOAD) : { . = ABSOLUTE(0x502000); }
} INSERT AFTER .bss;
