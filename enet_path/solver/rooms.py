"""The buffers that the proximal Newton kernels work in."""

import math

import numpy as np

from enet_path.design.blocks import Block, SparseBlock
from enet_path.kernels.compiler.jit import address_of
from enet_path.kernels.compiler.lanes import LANES, aligned, padded
from enet_path.kernels.descent.workspace import BLOCK
from enet_path.kernels.newton.curvature import Curvature
from enet_path.kernels.newton.evaluation import Smooth
from enet_path.kernels.newton.group_model import minimise_in_lanes
from enet_path.kernels.newton.lone_model import minimise_in_turn
from enet_path.kernels.newton.loss import diagonal_product
from enet_path.kernels.newton.members import FactorRoom, Members
from enet_path.kernels.newton.products import BUNDLE, FILLED, Features
from enet_path.kernels.newton.state import CLOCK, N_VECTORS, Room, Status
from enet_path.kernels.penalty import Penalty
from enet_path.records import Floats
from enet_path.solver.bound_loss import BoundLoss
from enet_path.solver.working_set import WorkingSet

# Rows in a band. Their lanes should stay in the nearest cache, yet a short strip of each dense
# column is slow to read.
DENSE_BAND, SPARSE_BAND = 256, 128
SHORT_ROW = 24  # Entries.
FACTOR_BYTES = 2**24  # Beyond this the lanes share factors.
_NO_ENTRIES = np.empty(0), np.empty(0, np.uint32), np.empty(0, np.uint64)


def is_by_rows(block: Block, bound: BoundLoss) -> bool:
    """Tell whether the Hessian is cheapest as a sum of products within each row."""
    is_short = (
        isinstance(block, SparseBlock) and len(block.packed.values) < SHORT_ROW * block.length
    )
    return is_short and bound.loss.hessian_product is diagonal_product


def smooth_part(working: WorkingSet, bound: BoundLoss, features: Features) -> Smooth:
    """Return the loss on a working set, with room for one thread to evaluate it."""
    loss, (n_outputs, n), size = bound.loss, bound.offset.shape, working.size
    height = SPARSE_BAND if len(features.starts) else DENSE_BAND
    height = -(-n // max(n // height, 1)) if loss.is_separable else n
    return Smooth(
        features,
        loss.rows,
        bound.offset,
        bound.inverse_roots,
        address_of(loss.derivatives),
        address_of(loss.hessian_product),
        is_by_rows(working.block, bound),
        working.n_intercepts,
        bound.absorbs_constants,
        every=np.arange(size),
        bands=aligned(4, n_outputs * height, LANES),
        memo=aligned(n_outputs * height + loss.memo_size, LANES),
        levels=np.empty((n_outputs, LANES)),
        totals=np.empty((n_outputs, LANES)),
        chosen=np.empty(size + 1, np.intp),
        bundles=np.empty((2, size // BUNDLE + 2 * n_outputs + 1, FILLED + 1), np.intp),
    )


class Store:
    """One thread's large buffers. They outlast a room, since fresh memory is slow to touch."""

    def __init__(self) -> None:
        self._buffers: dict[str, Floats] = {}

    def take(self, name: str, *shape: int) -> Floats:
        """Return doubles, not yet set, in place of those that last had this name."""
        size = math.prod(shape)
        if len(self._buffers.get(name, ())) <= size:
            self._buffers[name] = aligned(size + size // 4 * (name in self._buffers) + 1)
        return self._buffers[name][:size].reshape(shape)


def curvature_room(smooth: Smooth, capacity: int, store: Store) -> Curvature:
    """Allocate second derivatives, with a Hessian among at most `capacity` coordinates."""
    size, n_outputs = len(smooth.every), len(smooth.offset)
    width = (size if len(smooth.features.starts) else capacity) + n_outputs
    return Curvature(
        means=np.empty(size),
        variances=np.empty(size),
        hessian=store.take("hessian", capacity, capacity),
        totals=np.empty(n_outputs),
        row_curvatures=np.empty(smooth.bands.shape[1]),
        stripes=store.take("stripes", padded(capacity + 1) * width),
        slots=np.empty(size, np.intp),
        vectors=aligned(2, size, LANES),
    )


def driver_room(smooth: Smooth, capacity: int, is_grouped: bool, store: Store) -> Room:
    """Allocate what the driver needs, with a model of at most `capacity` coordinates."""
    size, lines = len(smooth.every), np.empty((9, capacity))
    minimiser = minimise_in_lanes if is_grouped else minimise_in_turn
    members = Members(
        counts=np.zeros(3, np.intp),
        coordinates=np.empty(capacity, np.intp),
        has_joined=np.empty(size, np.intp),
        order=np.empty(size + 1, np.intp),
        ranks=np.empty(size),
        penalty=Penalty._make([*lines[:-1], np.zeros(capacity + 1, np.intp), np.arange(capacity)]),
        sizes=lines[-1],
        vectors=aligned(6, capacity, LANES),
        minimiser=address_of(minimiser) if capacity else 0,
        lane_factor=store.take("lane factor", capacity * (capacity + 1) // 2 * is_grouped, LANES),
        factors=_factors(0 if is_grouped else capacity, store),
    )
    vectors = store.take("vectors", N_VECTORS, size, LANES)
    vectors.fill(0.0)
    return Room(
        vectors,
        status=np.empty((len(Status._fields), LANES)),
        clock=np.zeros(len(CLOCK), np.intp),
        awake=np.empty((2, size), np.intp),
        reference=np.zeros(1),
        curvature=curvature_room(smooth, capacity, store),
        members=members,
    )


def factor_count(size: int) -> int:
    """Return how many factors of a size the lanes have between them."""
    return max(1, min(LANES, FACTOR_BYTES // (8 * padded(size) ** 2)))


def _factors(capacity: int, store: Store) -> FactorRoom:
    side = padded(capacity)
    return FactorRoom(
        matrices=store.take("factors", max(side**2, min(LANES * side**2, FACTOR_BYTES // 8))),
        shifts=np.empty((LANES, capacity)),
        indices=np.empty((LANES + 1, capacity + 1), np.intp),
        counts=np.empty((LANES, 3), np.intp),
        spare=aligned(BLOCK + 1, side),
        vectors=np.empty((11, capacity)),
        status=np.zeros(1, np.int32),
        no_entries=_NO_ENTRIES,
    )


def room_bytes(size: int, capacity: int) -> int:
    """Return about the most that `driver_room` would take."""
    return 8 * capacity * (5 * capacity + size) + 8 * LANES * size * (N_VECTORS + 3)
