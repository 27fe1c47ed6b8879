"""The features' colours, in order of rank, in the figures and the explorer alike."""

# From Okabe and Ito's and Paul Tol's colour-blind safe sets: each for a light page, and lightened
# for a dark one. Black and grey have other jobs.
SHADES = (
    ("#0072B2", "#3D9BE0"),
    ("#D55E00", "#F27A2B"),
    ("#009E73", "#22C094"),
    ("#882255", "#D9578C"),
    ("#E69F00", "#F2BB3F"),
    ("#332288", "#9C8CF2"),
    ("#CC79A7", "#EBA3C9"),
    ("#56B4E9", "#9BDCF7"),
    ("#225522", "#6F9F5F"),
    ("#999933", "#C9CC6E"),
)
PALETTE = tuple(light for light, _ in SHADES)
# The colours of a positive and of a negative effect, wherever colour shows a sign.
POSITIVE, NEGATIVE = PALETTE[:2]
# Five ordered steps, such as from a low risk to a high one.
RAMP: tuple[str, ...] = (PALETTE[0], PALETTE[7], "#8C8C8C", PALETTE[4], PALETTE[1])
