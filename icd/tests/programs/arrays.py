"""pyopencl's arrays, reductions, scans and random numbers, against numpy."""

import numpy as np
import pyopencl as cl
import pyopencl.array as cla
from pyopencl import algorithm, clmath, clrandom, scan

(platform,) = [each for each in cl.get_platforms() if each.name == "clforge"]
context = cl.Context(platform.get_devices())
queue = cl.CommandQueue(context)
size = 100_003
generator = np.random.default_rng(1)

reals = generator.uniform(-20, 20, size).astype(np.float32)
on_device = cla.to_device(queue, reals)
np.testing.assert_array_equal((on_device * on_device).get(), reals * reals)
np.testing.assert_array_equal(
    on_device[5:900].astype(np.int32).get(), reals[5:900].astype(np.int32)
)
exact = np.sin(reals.astype(np.float64))
error = np.abs(clmath.sin(on_device).get() - exact) / np.spacing(np.abs(exact).astype(np.float32))
assert error.max() <= 1, error.max()

integers = generator.integers(-1000, 1000, size)
on_device = cla.to_device(queue, integers)
assert cla.sum(on_device).get() == integers.sum()
assert cla.max(on_device).get() == integers.max()
assert cla.dot(on_device, on_device).get() == integers @ integers

kept, count, _ = algorithm.copy_if(on_device, "ary[i] > 500")
np.testing.assert_array_equal(kept.get()[: count.get()], integers[integers > 500])
scan.InclusiveScanKernel(context, integers.dtype, "a + b", neutral="0")(on_device)
np.testing.assert_array_equal(on_device.get(), integers.cumsum())


def drawn(seed):
    return clrandom.PhiloxGenerator(context, seed=seed).normal(queue, size, np.float64).get()


normal = drawn(1)
np.testing.assert_array_equal(normal, drawn(1))
# Each bound is five standard errors.
assert abs(np.corrcoef(normal, drawn(2))[0, 1]) < 5 / size**0.5
assert abs(normal.mean()) < 5 / size**0.5
assert abs(normal.var() - 1) < 5 * (2 / size) ** 0.5
uniform = clrandom.ThreefryGenerator(context, seed=1).uniform(queue, size, np.float32).get()
counts, _ = np.histogram(uniform, bins=10, range=(0, 1))
assert counts.sum() == size
assert np.abs(counts - size / 10).max() < 5 * (size * 0.09) ** 0.5
print("all right")
