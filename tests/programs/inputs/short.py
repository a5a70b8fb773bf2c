import re
from java.util import TreeMap

tally = TreeMap()
for word in re.findall(r"\w+", "reef and lagoon and reef"):
    tally[word] = tally.getOrDefault(word, 0) + 1
print(tally, sum(n ** 40 for n in range(10)))
