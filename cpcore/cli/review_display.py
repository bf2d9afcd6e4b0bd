"""What `check`, `advise` and `diff` print."""

from typing import TYPE_CHECKING

from cpcore.cli.terminal import MOST_ROWS, brief, line, table

if TYPE_CHECKING:
    from cpcore.review.advice import Advice
    from cpcore.review.changes import Changes
    from cpcore.review.names import Findings


def show_findings(findings: "Findings") -> None:
    for each in findings.categories:
        line(each.id if each.read_as == each.id else f"{each.id}, read as {each.read_as!r}")
        line(f"  Texts:  {each.named:,} name it, and {each.supported:,} name or entail it")
        for title, senses in (("Sense: ", each.senses), ("Or:    ", each.alternatives)):
            for sense in senses:
                line(f"  {title} {sense.name}: {brief(sense.definition, 70)}")
        for hit in each.hits:
            line(f"  Hit:    {brief(hit, 120)}")
        line("")
    flags = [(each.id, flag) for each in findings.categories for flag in each.flags]
    line(f"Looked at {findings.texts:,} distinct texts. {len(flags) or 'No'} things to look into.")
    for id_, flag in flags:
        line(f"  {id_}: {flag.kind}. {flag.why}")
        line(f"    {flag.edit}")


def show_advice(advice: "Advice") -> None:
    line(
        f"Asked about {advice.asked:,} texts, and filled {advice.filled:,} rows as model-labelled."
    )
    if advice.compared:
        line(f"It agreed with {advice.agreed} of {advice.compared} answers of yours, unseen.")
    if advice.unusable:
        line(f"{advice.unusable:,} texts were refused or got no listed category, and stay empty.")
    if advice.left:
        line(f"{advice.left:,} texts are past --max-calls. Run again to go on.")


def show_changes(changes: "Changes") -> None:
    rows = [
        (move.before or "(none)", move.after or "(none)", f"{move.documents:,}", move.example)
        for move in changes.moves
    ]
    if rows:
        table(["Before", "After", ">Documents", "Such as"], rows, MOST_ROWS)
    share = len(changes.moved) / changes.shared
    line(f"{len(changes.moved):,} of {changes.shared:,} documents moved ({share:.1%}).")
    if effect := changes.effect:
        verdict = {"unclear": "That may be chance."}.get(effect.verdict, f"It {effect.verdict}.")
        line(
            f"On {effect.rows:,} audited rows, accuracy went from {effect.before:.0%} to "
            f"{effect.after:.0%}: {effect.fixed:,} fixed, {effect.broken:,} broken. {verdict}"
        )
    else:
        line("To see whether that helped, give an --audit.")
    if changes.only_before or changes.only_after:
        line(f"Only before: {changes.only_before:,}. Only after: {changes.only_after:,}.")
