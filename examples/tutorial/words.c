/* Prints how many different words its input has, and the commonest. See docs/tutorial.md. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { SLOTS = 1 << 13, MAX_LENGTH = 28 };

static struct entry {
    char word[MAX_LENGTH];
    int count;
} table[SLOTS];

/* Returns the word's entry, or the empty one in which it belongs. */
static struct entry *find(const char *word)
{
    size_t slot = 0;

    while (table[slot].count && strcmp(table[slot].word, word) != 0)
        slot = (slot + 1) % SLOTS;
    return &table[slot];
}

/* Returns the length of the next word, which is 0 at the end. A long word is cut short. */
static size_t read_word(char *word)
{
    size_t length = 0;

    for (int c; (c = getchar()) != EOF && (isalpha(c) || !length);)
        if (isalpha(c) && length < MAX_LENGTH - 1)
            word[length++] = (char)tolower(c);
    word[length] = '\0';
    return length;
}

int main(void)
{
    static char word[MAX_LENGTH];
    const struct entry *commonest = table;
    int different = 0;

    while (read_word(word)) {
        struct entry *entry = find(word);

        if (entry->count++ == 0) {
            memcpy(entry->word, word, sizeof(word));
            different++;
        }
        if (different == SLOTS) {
            fputs("words: too many different words\n", stderr);
            return 1;
        }
        if (entry->count > commonest->count)
            commonest = entry;
    }
    printf("%d different words; '%s' comes %d times\n", different, commonest->word,
           commonest->count);
    return 0;
}
