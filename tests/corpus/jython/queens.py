import itertools
import re
import threading
from java.util import ArrayList, Collections, Comparator


def queens(size, placed=()):
    if len(placed) == size:
        yield placed
        return
    for column in range(size):
        if all(column != other and abs(column - other) != len(placed) - row for row, other in enumerate(placed)):
            for solution in queens(size, placed + (column,)):
                yield solution


class ByLastColumn(Comparator):
    def compare(self, first, second):
        return cmp(first[::-1], second[::-1])


counts = {}
threads = [threading.Thread(target=lambda size=size: counts.update({size: len(list(queens(size)))})) for size in range(5, 9)]
for thread in threads:
    thread.start()
for thread in threads:
    thread.join()
print sorted(counts.items())

solutions = ArrayList(["".join(map(str, each)) for each in itertools.islice(queens(8), 30)])
Collections.sort(solutions, ByLastColumn())
print solutions[0], re.findall(r"7(\d)", " ".join(solutions))[:8], 3 ** 100
