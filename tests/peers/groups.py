"""Write groups.csv in the current folder, with an interpreter that has adelie."""

import adelie
import numpy as np

ALPHAS = np.array([0.1, 0.02])
# adelie weighs a group's ridge term too, so that term is ours only among groups of one size.
CASES = {"122333": 1.0, "111222": 0.4}


def read(name):
    return np.genfromtxt(name, delimiter=",", names=True)


def main():
    data, more = read("data.csv"), read("responses.csv")
    X = np.column_stack([data[f"x{j}"] for j in range(1, 7)])
    means, sds = X.mean(axis=0), X.std(axis=0)
    models = {
        "gaussian": adelie.glm.gaussian(data["gaussian"].copy()),
        "binomial": adelie.glm.binomial(data["binomial"].copy()),
        "poisson": adelie.glm.poisson(data["poisson"].copy()),
        "multinomial": adelie.glm.multinomial(np.eye(3)[more["class"].astype(int) - 1]),
        "responses": adelie.glm.multigaussian(np.column_stack([more[f"y{c}"] for c in "123"])),
        "efron": adelie.glm.cox(np.zeros(len(X)), more["stop"].copy(), more["event"].copy()),
    }
    lines = ["model,case,alpha,lambda,output,intercept,x1,x2,x3,x4,x5,x6"]
    for model, loss in models.items():
        outputs = 3 if loss.is_multi else 1
        for case, r in CASES.items():
            _, starts, sizes = np.unique(list(case), return_index=True, return_counts=True)
            penalties = r * np.sqrt(sizes) + 1 - r
            state = adelie.grpnet(
                np.asfortranarray((X - means) / sds),
                loss,
                groups=starts,
                alpha=1 - (1 - r) / penalties[0],
                penalty=penalties,
                lmda_path=ALPHAS / outputs,  # Its loss is a mean over the outputs.
                intercept=model != "efron",
                tol=1e-22,
                irls_tol=1e-20,
                newton_tol=1e-14,
                early_exit=False,
                progress_bar=False,
            )
            coefs = state.betas.toarray().reshape(len(ALPHAS), 6, outputs).swapaxes(1, 2) / sds
            intercepts = np.reshape(state.intercepts, (len(ALPHAS), outputs)) - coefs @ means
            if model in ("multinomial", "efron"):  # Neither loss depends on a common level.
                intercepts -= intercepts.mean(axis=1, keepdims=True)
            for point, output in np.ndindex(intercepts.shape):
                values = np.round([intercepts[point, output], *coefs[point, output]], 7)
                fields = model, case, r, ALPHAS[point], output + 1, *values
                lines.append(",".join(map(str, fields)))
    with open("groups.csv", "w") as file:
        print(*lines, sep="\n", file=file)


if __name__ == "__main__":
    main()
