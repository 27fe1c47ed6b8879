"""Rough seconds for the units of work, on one core. Only their ratios matter.

They choose between ways that give the same certified answer, so a poor figure costs only time.
"""

PRODUCT = 2e-11  # A multiply-add in a matrix product.
READ = 1.5e-10  # An entry of a Gram matrix or a factor, read from the cache.
PASS = 2.5e-10  # An entry of X, in a pass that certifies a batch.
SPARSE_ENTRY = 8e-10  # A stored entry of sparse X, in a product with eight vectors.

# These are for eight points at once.
DENSE_LANES = 1.5e-10  # A multiply-add with a dense column.
SPARSE_LANES = 5e-10  # One with a sparse column.
DENSE_SWEEP, SPARSE_SWEEP = 7e-10, 1.4e-9  # An entry, read and added back in a sweep.
FACTOR_LANES = 2e-10  # One in a Cholesky factorisation.
ROW_LANES = 3e-9  # A row's bookkeeping.
LOSS_LANES = 6e-9  # A row's likelihood.
COORDINATE_LANES = 2.5e-8  # A coordinate's bookkeeping in one iteration.

CALL = 1e-6  # The least that a round takes.
THREAD = 3e-4  # The least work that repays waking a thread.
SCREENING = 1.5e-3  # What screening adds to a path, however small.
UNINTERRUPTED = 0.1  # The longest that a kernel may run before Python can see Ctrl-C.
