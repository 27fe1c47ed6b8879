"""The buffers that the proximal Newton kernels work in."""

import numpy as np

from enet_path.kernels.compiler.jit import address_of
from enet_path.kernels.compiler.lanes import LANES, aligned
from enet_path.kernels.newton.curvature import Curvature
from enet_path.kernels.newton.driver import N_VECTORS, Room, Status
from enet_path.kernels.newton.evaluation import Smooth
from enet_path.kernels.newton.metric import Members
from enet_path.kernels.newton.products import BUNDLE, FILLED, Features
from enet_path.kernels.penalty import Penalty
from enet_path.solver.objective import Centred
from enet_path.solver.working_set import WorkingSet

BAND = 512  # Rows times outputs: their lanes, and a strip of the columns, stay in cache.
LEAST_BAND = 128  # Rows, or reading the columns would be too jerky.


def smooth_part(working: WorkingSet, centred: Centred, features: Features) -> Smooth:
    """Return the loss on a working set, with room for one thread to evaluate it."""
    loss, (n_outputs, n), size = centred.loss, centred.offset.shape, working.size
    height = max(BAND // n_outputs, LEAST_BAND)
    if len(features.starts):  # A band costs a pass over the coordinates, so it must be long.
        height = max(height, 16 * size * n // (len(features.values) + n * n_outputs))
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
        bands=aligned(4, n_outputs * height, LANES),
        memo=aligned(n_outputs * height + loss.memo_size, LANES),
        sums=aligned(2, n_outputs, LANES),
        chosen=np.empty(2 * size + 1, np.intp),
        bundles=np.empty((size // BUNDLE + 2 * n_outputs + 1, FILLED + 1), np.intp),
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
        stripes=aligned(-(-capacity // LANES), size, LANES),
        vectors=aligned(2, size, LANES),
    )


def driver_room(smooth: Smooth, capacity: int) -> Room:
    """Allocate what the driver needs, with a model of at most `capacity` coordinates."""
    size, lines = len(smooth.features.places), np.empty((8, capacity))
    members = Members(
        counts=np.zeros(2, np.intp),
        coordinates=np.empty(capacity, np.intp),
        has_joined=np.empty(size, np.intp),
        penalty=Penalty._make([*lines[:-1], np.zeros(capacity + 1, np.intp)]),
        sizes=lines[-1],
        vectors=aligned(6, capacity, LANES),
        factor=aligned(capacity * (capacity + 1) // 2, LANES),
    )
    vectors, status = aligned(N_VECTORS, size, LANES), np.empty((len(Status._fields), LANES))
    vectors.fill(0.0)
    clock, curvature = np.zeros(3, np.intp), curvature_room(smooth, capacity)
    return Room(vectors, status, clock, np.zeros(1), curvature, members)


def room_bytes(size: int, capacity: int) -> int:
    """Return about how much `driver_room` would take."""
    return 8 * capacity * (5 * capacity + size) + 8 * LANES * size * (N_VECTORS + 3)
