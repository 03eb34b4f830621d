"""Dictionaries, strings, calls and sorting, for the simulator's benchmark."""


def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


counts = {}
for i in range(1500000):
    word = f"w{i * 2654435761 % 50021:x}"
    counts[word] = counts.get(word, 0) + len(word)
print(sorted(counts.items(), key=lambda pair: (pair[1], pair[0]))[-1], fibonacci(31))
