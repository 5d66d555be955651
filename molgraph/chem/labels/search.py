"""Finds the most sensible readings of a formula.

The search chooses where to cut the text into sites and which site takes each drawn bond; valences settle the rest.
A bracket is searched in the same way, and then acts as one branch or one hub.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import combinations
from typing import NamedTuple

from molgraph.chem.labels import sites
from molgraph.chem.labels.assembly import assemble
from molgraph.chem.labels.glyphs import Link, Side
from molgraph.chem.labels.grammar import Bracket, Formula, Term
from molgraph.chem.labels.group import Group, identity, single_atom
from molgraph.chem.labels.sites import Branch, Joint, Site
from molgraph.chem.labels.valence import DOUBLY_BONDED_TO, HYDROGEN, VALENCES, Cost, Element

_MOST_TIES = 8
_HIGHEST_VALENCE = 6


class OutOfStepsError(Exception):
    """No formula that a chemist would write takes this long."""


class Budget:
    """The steps left for one label. Counting steps, not time, keeps results the same on every machine."""

    def __init__(self) -> None:
        self._left = 3000

    def spend(self, steps: int) -> None:
        self._left -= steps
        if self._left < 0:
            raise OutOfStepsError


class Reading(NamedTuple):
    cost: int
    group: Group


class Chain(NamedTuple):
    cost: int
    joints: tuple[Joint, ...]


def cheapest[Costed: (Reading, Chain)](options: Iterable[Costed]) -> list[Costed]:
    ranked = sorted(options, key=lambda option: option.cost)
    return [option for option in ranked if option.cost == ranked[0].cost]


def distinct(readings: list[Reading]) -> list[Reading]:
    """The first reading of each molecule."""
    if len(readings) < 2:
        return readings
    first: dict[str, Reading] = {}
    for reading in readings:
        first.setdefault(identity(reading.group), reading)
    return list(first.values())


def read_formula(formula: Formula, links: tuple[Link, ...], budget: Budget) -> list[Reading]:
    """The cheapest readings, likeliest first, each with a port for each link."""
    return _Search(formula, budget).readings(0, len(formula.text), links)


class _Search:
    def __init__(self, formula: Formula, budget: Budget) -> None:
        self.formula, self.budget = formula, budget
        self.readings, self.sites, self.runs = cache(self._readings), cache(self._sites), cache(self._runs)

    def _readings(self, start: int, end: int, links: tuple[Link, ...]) -> list[Reading]:
        may_be_mirrored = all(2 * link.glyph >= start + end - 1 for link in links)
        chains = [
            Chain(cost + Cost.STRAINED * sites.is_strained([joint.site for joint in joints], may_be_mirrored), joints)
            for mirrored in ((True, False) if may_be_mirrored else (False,))
            for cost, joints in self._chains(start, end, links, mirrored)
        ]
        readings = [Reading(cost, assemble(joints, links)) for cost, joints in cheapest(chains)]
        self.budget.spend(sum(reading.group.mol.GetNumAtoms() for reading in readings))
        return distinct(readings)

    def _chains(self, start: int, end: int, links: tuple[Link, ...], mirrored: bool) -> list[Chain]:
        @cache
        def onward(at: float, inward: int, previous: str, free: tuple[Link, ...]) -> list[Chain]:
            if at == end or (at > start and not inward):
                return [Chain(0, ())] if at == end and not inward and not free else []
            found = []
            for site in self.sites(at, end):
                for taken, left, reach in _share_links(free, site, at == start, site.end == end):
                    self.budget.spend(1)
                    for joint in self._joints(site, inward, taken):
                        bond = sites.bond_cost(previous, joint)
                        if bond is not None:
                            cost = sites.style_cost(site, at == start, mirrored) + reach + bond + joint.cost
                            tails = onward(site.end, joint.outward, sites.chalcogen(joint, -1), left)
                            found += [Chain(cost + tail.cost, (joint, *tail.joints)) for tail in tails]
            return cheapest(found)[:_MOST_TIES]

        return onward(start, 0, "", links)

    def _sites(self, at: float, end: int) -> list[Site]:
        found: list[Site] = []
        for before in self.runs(at, end, Side.RIGHT, _HIGHEST_VALENCE):
            for hub in self.formula.terms(before[-1].term.end if before else at):
                if hub.end <= end and sites.can_be_hub(hub):
                    afters = self.runs(hub.end, end, Side.LEFT, _HIGHEST_VALENCE - sum(b.load for b in before))
                    self.budget.spend(len(afters))
                    found += filter(sites.is_well_written, (Site(before, hub, after) for after in afters))
        return found

    def _runs(self, at: float, end: int, hub_side: Side, room: int) -> list[tuple[Branch, ...]]:
        """Every row of branches that starts at a position, the empty one included."""
        runs: list[tuple[Branch, ...]] = [()]
        for term in self.formula.terms(at):
            for branch in self._branches(term, hub_side) if term.end <= end else ():
                if branch.load <= room:
                    runs += [(branch, *run) for run in self.runs(term.end, end, hub_side, room - branch.load)]
        self.budget.spend(len(runs))
        return runs

    def _branches(self, term: Term, hub_side: Side) -> Iterator[Branch]:
        match term.body:
            case None:
                yield Branch(term, None, 0)
            case Element() if term.body == HYDROGEN:
                yield Branch(term, None, 1)
            case Element(symbol, isotope) if (order := VALENCES[0][symbol][0]) == 1 or symbol in DOUBLY_BONDED_TO:
                yield Branch(term, single_atom(symbol, isotope, 0, (order,)), order)
            case Group(ports=ports) if len(ports) < 2:
                yield Branch(term, term.body, sum(port.order for port in ports))
            case Bracket(start, end, double):
                for order in (2,) if double else (1, 2):
                    link = Link(start if hub_side == Side.LEFT else end - 1, order, hub_side)
                    yield from (Branch(term, group, order, cost) for cost, group in self.readings(start, end, (link,)))

    def _joints(self, site: Site, inward: int, links: tuple[Link, ...]) -> Iterator[Joint]:
        if site.first.bond not in (0, inward):
            return
        match site.hub.body:
            case Element() as element:
                yield from sites.atom_joints(site, element, inward, links)
            case Group() as group:
                yield from sites.group_joints(site, group, inward, links)
            case Bracket(start, end, double=False):
                ends = (Link(start, 1, Side.LEFT), Link(end - 1, 1, Side.RIGHT))
                for cost, unit in self.readings(start, end, ends):
                    if site.hub.copies == 1:
                        yield from sites.group_joints(site, unit, inward, links, cost + Cost.BARE_BRACKET)
                    elif unit.symbol(1) + unit.symbol(0) != "OO":
                        yield from sites.group_joints(site, unit, inward, links, cost)


def _share_links(
    free: tuple[Link, ...], site: Site, first: bool, last: bool
) -> Iterator[tuple[tuple[Link, ...], tuple[Link, ...], int]]:
    """Each way for a site to take some of the drawn bonds: those it takes, those it leaves, and the cost."""
    costs = {k: cost for k, link in enumerate(free) if (cost := sites.link_cost(link, site, first, last)) is not None}
    for size in [len(free)] if last else range(len(costs) + 1):
        for taken in combinations(costs, size):
            left = tuple(link for k, link in enumerate(free) if k not in taken)
            yield tuple(free[k] for k in taken), left, sum(costs[k] for k in taken)
