"""The bundled space against MEN and the Chimeras training split.

python -m benchmarks.accuracy_spaces [SPACE]
"""

import sys
import warnings

import lexpect


def main() -> None:
    warnings.simplefilter("ignore", lexpect.LexpectNotice)
    space = lexpect.space.load(*sys.argv[1:2])
    for preset in ("default", "paper"):
        men = lexpect.space.similarity(lexpect.datasets.load("men"), space=space, preset=preset)
        rho, covered = men.similarity.corr(men.rating, "spearman"), men.similarity.notna().mean()
        print(f"{preset}: MEN, Spearman {rho:.3f}; {covered:.1%} of {len(men):,} pairs")
        learned = lexpect.space.learn(lexpect.datasets.load("chimeras"), space=space, preset=preset)
        for sentences, part in learned.groupby("sentences"):
            by_item = part.groupby("item").similarity.corr(part.rating, "spearman")
            print(
                f"{preset}: Chimeras, {sentences} sentences, mean Spearman {by_item.mean():.3f} "
                f"(SE {by_item.sem():.3f}); {by_item.count()} of {len(by_item)} items, "
                f"{part.similarity.notna().mean():.1%} of probes"
            )


if __name__ == "__main__":
    main()
