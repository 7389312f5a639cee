"""Random values, for Hypothesis."""

from fractions import Fraction

from hypothesis import strategies as st

from cgt.values import Value

numbers = st.builds(Fraction, st.integers(-9, 9), st.sampled_from([1, 1, 2, 4]))
simple = st.builds(Value.of, st.just(0) | numbers, ups=st.integers(-4, 4), nimber=st.integers(0, 3))
values = st.recursive(
    st.builds(Value.of, numbers) | simple,
    lambda options: st.builds(Value, *[st.lists(options, min_size=1, max_size=2)] * 2),
    max_leaves=8,
)
all_small = st.recursive(
    st.builds(Value.of, ups=st.integers(-3, 3), nimber=st.integers(0, 3)),
    lambda options: st.builds(Value, *[st.lists(options, min_size=1, max_size=2)] * 2),
    max_leaves=8,
)
