"""What the lowest bits of a record say, in the stream of a position (see compiler/streams.py)."""

FLAG_BITS = 3
PASSES = LAST = 1  # the turn passes with this move; or, this is the last part of its option
SECOND = 2  # the option is Right's
CHANCE = 4  # this is no position but a throw, whose options follow
CERTAIN = 1 << 59  # a throw's chance is held as so many parts of this

# The rules answer a kernel with `top << 2 | bits`: where the stream ends, and its two bits.
UNWRITTEN = -1  # in place of that answer, until they have been asked
