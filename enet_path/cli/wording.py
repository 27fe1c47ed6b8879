"""The library's remedies name Python's options. At the command line they have to name flags."""

import re

# A pattern in the library's messages, and what stands for it here.
FLAGS = {
    r"result\.with_data\(X, y\)": "--data FILE",
    r"cross_validate\(\)": "a fit with --cv",
    r"\bimpute=True": "--impute",
    r"\bl1_ratio=": "--l1-ratio ",
    r"\bl1_ratios?(?= must)": "--l1-ratio",
    r"\bfolds(=| (?=must))": "--cv ",
    r"^(repeats|seed|tol|kind|metric|power|theta|threshold|times)(?= must)": r"--\1",
    r"\b(family|metric|unseen|positive|kind)='([^']*)'": r"--\1 \2",
    r"\bpositive=": "--positive ",
    r"\bstrata(=|(?= are for| seems))": "--strata",
    r"for example, pass np\.c_\[time, event\]": "name them with --time and --event",
    r"\b(event|status) == 2": "--event COLUMN=2",
    r"\b(joint|survival)=False": r"--no-\1",
    r"\b(feature|penalty|n|expected)_(groups|factor|subsamples|false)\b": r"--\1-\2",
    r"\boutput=": "--class or --response",
    r"\bby='([^']*)'": r"--by \1",
    r", or a function \(y, predicted_mean, weights\) [^;]*": "",
    r"\bsample_weight\b": "--weights",
    r"\bn_jobs\b": "--jobs",
    r"\bmax_iter or tol\b": "--max-iter or --tol",
}
# Quoted text is the user's own, unless it is an option's value.
QUOTED = re.compile(r"""((?<![=\w])(?:'[^']*'|"[^"]*"))""")


def in_flags(message: str) -> str:
    """Reword a message for someone who has only the command."""
    parts = QUOTED.split(message)
    for pattern, flag in FLAGS.items():
        parts[::2] = [re.sub(pattern, flag, part) for part in parts[::2]]
    return "".join(parts)
