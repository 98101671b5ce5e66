"""Judging one round.

The moves are laid on a `Table` twice. The first time gives hindsight: the faces of cards shown late,
and the shape of the first deal (`Opening`). The second time each is judged as it comes (`Play`).
Then the dealer's own hand is judged (`DealerPlay`), the boxes are settled, and what the dealer did with
their wagers is held against that (`Payouts`).
"""

from collections.abc import Collection, Iterable
from dataclasses import replace

from table_state.cards import UNKNOWN, Card
from table_state.findings import Finding
from table_state.judging.dealer_play import Dealer, DealerPlay, result_of
from table_state.judging.opening import Opening
from table_state.judging.payouts import Payouts
from table_state.judging.play import Play
from table_state.judging.settlement import settle
from table_state.judging.unseen import explained
from table_state.moves import Move, write_money
from table_state.public import BoxView, View, public_moves
from table_state.report import Report
from table_state.rules import Rules
from table_state.table import Table, partner
from table_state.totals import spoken


def judge(
    moves: Iterable[Move],
    rules: Rules,
    *,
    swept: bool = True,
    camera: bool = False,
    uninsured: Collection[int] = (),
) -> Report:
    """The findings and the settlement of a round, whatever its moves.

    `swept=False`: the round is still going, so only errors already proved count and nothing is settled.
    `camera=True`: the moves hold only what cards show, so an unseen legal action is never a finding.
    `uninsured`: the boxes at which that camera saw that no insurance was staked.
    """
    seen = public_moves(moves)
    if camera:
        seen = explained(seen, rules, swept=swept)
    final = Table(seen)
    if final.impossible:
        number, flaw = final.impossible
        return Report.of(
            View.of(final), judge(seen[:number], rules, swept=False, camera=camera).findings, flaw
        )
    if not any(box.first_cards for box in final.boxes.values()):
        return Report.of(View.of(final), reason="No box was dealt a card.")

    opening = Opening(seen, final, rules, swept=swept, camera=camera)
    play = Play(seen, final, opening, rules, camera=camera)
    if swept:
        play.sweep()
    dealer_play = DealerPlay(opening, play, rules, swept=swept, camera=camera)
    findings = [] if camera or not rules.switch else _unequal_stakes(final, opening, rules, swept=swept)
    findings += opening.findings + play.findings
    if rules.removed_ranks:
        findings += _foreign_cards(final.faces.values(), rules)
    if dealer_play.missed_blackjack:
        findings.append(dealer_play.missed_blackjack)
    if not swept or dealer_play.muddled:
        findings += [dealer_play.finding] if dealer_play.finding else []
        return Report.of(View.of(final), findings, None if swept else "The round is still going.")

    dealer = dealer_play.dealer()
    boxes = settle(play, dealer, rules)
    if dealer_play.finding:
        findings.append(_with_favoured(dealer_play.finding, dealer_play, play, boxes, rules))
    if final.settlements:
        findings += Payouts(
            play, dealer_play.as_it_lies(), rules, camera=camera, uninsured=uninsured
        ).findings()
    reason = play.doubt or _unsettled(boxes, findings, play, dealer, rules)
    return Report.of(View(tuple(final.dealer.cards), boxes), findings, reason)


def _foreign_cards(cards: Iterable[Card], rules: Rules) -> list[Finding]:
    if foreign := [card for card in cards if card.rank in rules.removed_ranks]:
        message = f"This game's decks do not hold {spoken(foreign)}."
        return [rules.finding("foreign_card", message, card=foreign[0])]
    return []


def _unequal_stakes(table: Table, opening: Opening, rules: Rules, *, swept: bool) -> list[Finding]:
    findings = []
    for number, box in sorted(table.boxes.items()):
        other = table.boxes.get(partner(number))
        if other is None and (swept or opening.complete):
            message = f"Box {number} played without its partner; Switch takes two equal stakes."
        elif other and number % 2 and other.stake != box.stake and (swept or opening.complete):
            stakes = f"{write_money(box.stake)} and {write_money(other.stake)}"
            message = f"Boxes {number} and {number + 1} staked {stakes}; Switch stakes must be equal."
        else:
            continue
        findings.append(rules.finding("illegal_bet", message, box=number))
    return findings


def _with_favoured(
    finding: Finding, dealer_play: DealerPlay, play: Play, owed: tuple[BoxView, ...], rules: Rules
) -> Finding:
    """Whom the dealer's extra cards would favour, if the boxes were paid as the cards lie."""
    if finding.code not in ("dealer_overdrew", "dealer_hit_soft_17") or UNKNOWN in dealer_play.cards:
        return finding
    paid = settle(play, Dealer(dealer_play.cards, (result_of(dealer_play.cards),), True), rules)
    pairs = zip(paid, owed, strict=True)
    gain = sum(a.net - b.net for a, b in pairs if a.net is not None and b.net is not None)
    return replace(finding, favoured="player" if gain > 0 else "house") if gain else finding


def _unsettled(
    boxes: tuple[BoxView, ...], findings: list[Finding], play: Play, dealer: Dealer, rules: Rules
) -> str | None:
    if None not in [box.net for box in boxes] or any(finding.severity != "off" for finding in findings):
        return None
    # An unknown suit may leave a bonus or a side bet open, but puts nothing about the round in doubt.
    open_boxes = ", ".join(str(box.box) for box in settle(play, dealer, rules, suits="S") if box.net is None)
    if open_boxes and findings:
        return f"The cards do not settle box {open_boxes}."
    return f"A card that was never seen decides the result of box {open_boxes}." if open_boxes else None
