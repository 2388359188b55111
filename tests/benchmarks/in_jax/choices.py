"""Actions from random numbers."""

import jax.numpy as jnp

EPSILON = 0.1


def any_of(candidates, draw):
    return jnp.argmax(jnp.cumsum(candidates) > draw * candidates.sum())


def choose(q, draws):
    return any_of((q == q.max()) | (draws[0] < EPSILON), draws[1])


def at_random(shape, draws):
    return (draws[0] * shape[1]).astype(jnp.int32)


def by_softmax(theta, draws):
    weights = jnp.cumsum(jnp.exp(theta - theta.max()))
    return (weights[:-1] <= draws[0] * weights[-1]).sum(dtype=jnp.int32)


def hashed(count):
    """A number in [0, 1), by MurmurHash3's last mixing step."""
    for shift, factor in ((16, 0x85EBCA6B), (13, 0xC2B2AE35), (16, 1)):
        count = (count ^ (count >> shift)) * jnp.uint32(factor)
    return (count >> 8) * 2.0**-24
