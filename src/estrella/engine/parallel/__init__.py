"""One IDA* on many workers, and its checkpoints.

A contour that lasts is cut into `Subtrees`. A task searches one set of them for a
while, and returns what it has not finished, cut again. Balancing, stopping, surviving
a lost worker and checkpoints all come down to keeping that list.
"""
