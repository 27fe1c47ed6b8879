"""The buffers that the proximal Newton kernels work in."""

import numpy as np

from enet_path.kernels.compiler.jit import address_of
from enet_path.kernels.compiler.lanes import LANES, aligned, padded
from enet_path.kernels.descent.workspace import BLOCK
from enet_path.kernels.newton.curvature import Curvature
from enet_path.kernels.newton.evaluation import Smooth
from enet_path.kernels.newton.group_model import minimise_in_lanes
from enet_path.kernels.newton.lone_model import minimise_in_turn
from enet_path.kernels.newton.members import Factors, Members
from enet_path.kernels.newton.products import BUNDLE, FILLED, Features
from enet_path.kernels.newton.state import CLOCK, N_VECTORS, Room, Status
from enet_path.kernels.penalty import Penalty
from enet_path.solver.objective import Centred
from enet_path.solver.working_set import WorkingSet

# Rows in a band. Their lanes should stay in the nearest cache, yet a short strip of each dense
# column is slow to read.
DENSE_BAND, SPARSE_BAND = 256, 128
FACTOR_BYTES = 2**25  # Beyond this the lanes share factors.


def smooth_part(working: WorkingSet, centred: Centred, features: Features) -> Smooth:
    """Return the loss on a working set, with room for one thread to evaluate it."""
    loss, (n_outputs, n), size = centred.loss, centred.offset.shape, working.size
    height = SPARSE_BAND if len(features.starts) else DENSE_BAND
    height = -(-n // max(n // height, 1)) if loss.is_separable else n
    return Smooth(
        features,
        loss.rows,
        centred.offset,
        centred.inverse_roots,
        address_of(loss.derivatives),
        address_of(loss.hessian_product),
        working.n_intercepts,
        working.problem.data.is_centred,
        every=np.arange(size),
        bands=aligned(4, n_outputs * height, LANES),
        memo=aligned(n_outputs * height + loss.memo_size, LANES),
        levels=aligned(n_outputs, LANES),
        totals=aligned(n_outputs, LANES),
        chosen=np.empty(size + 1, np.intp),
        bundles=np.empty((2, size // BUNDLE + 2 * n_outputs + 1, FILLED + 1), np.intp),
    )


def curvature_room(smooth: Smooth, capacity: int) -> Curvature:
    """Allocate second derivatives, with a Hessian among at most `capacity` coordinates."""
    size = len(smooth.features.places)
    return Curvature(
        means=np.empty(size),
        variances=np.empty(size),
        hessian=np.empty((capacity, capacity)),
        totals=np.empty(len(smooth.offset)),
        row_curvatures=np.empty(smooth.bands.shape[1]),
        stripes=aligned(-(-capacity // LANES), size + len(smooth.offset), LANES),
        vectors=aligned(2, size, LANES),
    )


def driver_room(smooth: Smooth, capacity: int, is_grouped: bool) -> Room:
    """Allocate what the driver needs, with a model of at most `capacity` coordinates."""
    size, lines = len(smooth.features.places), np.empty((9, capacity))
    members = Members(
        counts=np.zeros(2, np.intp),
        coordinates=np.empty(capacity, np.intp),
        has_joined=np.empty(size, np.intp),
        order=np.empty(size + 1, np.intp),
        ranks=np.empty(size),
        penalty=Penalty._make([*lines[:-1], np.zeros(capacity + 1, np.intp), np.arange(capacity)]),
        sizes=lines[-1],
        vectors=aligned(6, capacity, LANES),
        minimiser=address_of(minimise_in_lanes if is_grouped else minimise_in_turn)
        if capacity
        else 0,
        lane_factor=aligned(capacity * (capacity + 1) // 2 * is_grouped, LANES),
        factors=_factors(0 if is_grouped else capacity),
    )
    vectors, status = aligned(N_VECTORS, size, LANES), np.empty((len(Status._fields), LANES))
    vectors.fill(0.0)
    clock, curvature = np.zeros(len(CLOCK), np.intp), curvature_room(smooth, capacity)
    return Room(
        vectors, status, clock, np.empty((2, size), np.intp), np.zeros(1), curvature, members
    )


def factor_count(capacity: int) -> int:
    """Return how many factors the lanes have between them."""
    return max(1, min(LANES, FACTOR_BYTES // (8 * padded(capacity) ** 2)))


def _factors(capacity: int) -> Factors:
    side = padded(capacity)
    count = factor_count(capacity) if capacity else 1
    return Factors(
        matrices=aligned(count, side, side),
        shifts=np.empty((count, capacity)),
        indices=np.empty((count + 1, capacity + 1), np.intp),
        counts=np.empty((count, 3), np.intp),
        spare=aligned(BLOCK + 1, side),
        vectors=np.empty((11, capacity)),
        status=np.zeros(1, np.int32),
        no_entries=(np.empty(0), np.empty(0, np.uint32), np.empty(0, np.uint64)),
    )


def room_bytes(size: int, capacity: int) -> int:
    """Return about how much `driver_room` would take."""
    return 8 * capacity * (5 * capacity + size) + 8 * LANES * size * (N_VECTORS + 3)
