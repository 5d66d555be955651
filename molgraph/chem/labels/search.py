"""Finds the most sensible readings of a formula.

A formula is a chain of sites. A site is a hub with the branches written before and after it: the C, H and (OH) of
CH(OH). Whatever valence a hub has left is its bond to the next hub, so a search has only to choose where to cut the
text and which hub takes each drawn bond. A bracket is searched in the same way, and then acts as a branch or a hub.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations, pairwise
from typing import NamedTuple, TypeVar

from molgraph.chem.labels.glyphs import Link, Side
from molgraph.chem.labels.grammar import Bracket, Formula, Term
from molgraph.chem.labels.group import Assembly, Group, Port, identity, single_atom
from molgraph.chem.labels.valence import VALENCES, Cost, Element

_HYDROGEN = Element("H")
_DOUBLY_BONDED_TO = {"O": {"C", "N", "S", "Se", "P", "As", "Sb"}, "S": {"C", "P"}}
_MOST_TIES = 8
_MOST_STEPS = 6000


class TooHardError(Exception):
    """The search ran out of steps."""


class Reading(NamedTuple):
    cost: int
    group: Group


class Branch(NamedTuple):
    term: Term
    group: Group | None  # None for hydrogens and signs
    order: int
    cost: int = 0

    @property
    def bare(self) -> str:
        """The symbol of an O or S that has no brackets to say that it is a branch."""
        return self.term.body.symbol if isinstance(self.term.body, Element) and self.order == 2 else ""


class Site(NamedTuple):
    before: tuple[Branch, ...]
    hub: Term
    after: tuple[Branch, ...]

    @property
    def branches(self) -> tuple[Branch, ...]:
        return self.before + self.after

    @property
    def end(self) -> float:
        return self.after[-1].term.end if self.after else self.hub.end


class Joint(NamedTuple):
    """A site whose bonds are all decided."""

    site: Site
    group: Group  # the hub's
    links: tuple[Link, ...]
    inward: int  # the order of the bond from the previous hub
    outward: int
    cost: int


class Chain(NamedTuple):
    cost: int
    joints: tuple[Joint, ...]


Costed = TypeVar("Costed", Reading, Chain)


def cheapest(options: Iterable[Costed]) -> list[Costed]:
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


class Search:
    """The searches of one label, which share a budget of steps."""

    def __init__(self) -> None:
        self.steps = 0

    def readings(self, formula: Formula, links: tuple[Link, ...]) -> list[Reading]:
        """The cheapest readings, likeliest first, each with a port for each link."""
        return _Spans(formula, self).readings(0, len(formula.text), links)


class _Spans:
    def __init__(self, formula: Formula, search: Search) -> None:
        self.formula, self.search = formula, search
        self.readings = cache(self._readings)
        self.sites = cache(self._sites)
        self.runs = cache(self._runs)

    def step(self) -> None:
        self.search.steps += 1
        if self.search.steps > _MOST_STEPS:
            raise TooHardError

    def _readings(self, start: int, end: int, links: tuple[Link, ...]) -> list[Reading]:
        may_be_mirrored = all(2 * link.glyph >= start + end - 1 for link in links)
        chains = [
            chain
            for mirrored in ((True, False) if may_be_mirrored else (False,))
            for chain in self._chains(start, end, links, mirrored)
        ]
        return distinct([Reading(chain.cost, _assemble(chain, links)) for chain in cheapest(chains)])

    def _chains(self, start: int, end: int, links: tuple[Link, ...], mirrored: bool) -> list[Chain]:
        @cache
        def onward(at: float, inward: int, previous: str, free: tuple[Link, ...]) -> list[Chain]:
            if at == end or (at > start and not inward):
                return [Chain(0, ())] if at == end and not inward and not free else []
            found = []
            for site in self.sites(at, end):
                first, last = at == start, site.end == end
                style = _style_cost(site, first, mirrored)
                for taken, reach in _link_choices(free, at, site.end, first, last):
                    self.step()
                    rest = _without(free, taken)
                    for joint in self._joints(site, inward, taken):
                        if (bond := _bond_cost(previous, _kind(joint, 0))) is not None:
                            cost = style + reach + bond + joint.cost
                            tails = onward(site.end, joint.outward, _kind(joint, -1), rest)
                            found += [Chain(cost + tail.cost, (joint, *tail.joints)) for tail in tails]
            return cheapest(found)[:_MOST_TIES]

        return onward(start, 0, "", links)

    def _sites(self, at: float, end: int) -> list[Site]:
        sites = [
            Site(before, hub, after)
            for before in self.runs(at, end, Side.RIGHT)
            for hub in self.formula.terms(before[-1].term.end if before else at)
            if hub.end <= end and _can_be_hub(hub)
            for after in self.runs(hub.end, end, Side.LEFT)
        ]
        return [site for site in sites if _is_well_written(site)]

    def _runs(self, at: float, end: int, hub_side: Side, room: int = 6) -> list[tuple[Branch, ...]]:
        """Every row of branches that starts at a position, the empty one included."""
        runs: list[tuple[Branch, ...]] = [()]
        for term in self.formula.terms(at):
            for branch in self._branches(term, hub_side) if term.end <= end else ():
                if (left := room - branch.order * term.count) >= 0:
                    runs += [(branch, *run) for run in self.runs(term.end, end, hub_side, left)]
        self.search.steps += len(runs) // 2
        self.step()
        return runs

    def _branches(self, term: Term, hub_side: Side) -> Iterator[Branch]:
        match term.body:
            case None:
                yield Branch(term, None, 0)
            case Element() if term.body == _HYDROGEN:
                yield Branch(term, None, 1)
            case Element(symbol, isotope) if symbol in _DOUBLY_BONDED_TO or VALENCES[0][symbol] == (1,):
                order = VALENCES[0][symbol][0]
                yield Branch(term, single_atom(symbol, isotope, 0, (order,)), order, Cost.METAL_BOND * (symbol == "Li"))
            case Group(ports=ports) if len(ports) < 2:
                yield Branch(term, term.body, sum(port.order for port in ports))
            case Bracket(start, end):
                inner = self.formula.text[start:end]
                orders = (2,) if inner.strip("=") != inner else (1, 2)
                start, end = start + inner.startswith("="), end - inner.endswith("=")
                if inner == "H":
                    yield Branch(term, None, 1)
                for order in orders if start < end and inner != "H" else ():
                    link = Link(start if hub_side == Side.LEFT else end - 1, order, hub_side)
                    yield from (Branch(term, group, order, cost) for cost, group in self.readings(start, end, (link,)))

    def _joints(self, site: Site, inward: int, links: tuple[Link, ...]) -> Iterator[Joint]:
        written = (site.before[0].term if site.before else site.hub).bond
        if written and written != inward:
            return
        match site.hub.body:
            case Element() as element:
                yield from _atom_joints(site, element, inward, links)
            case Group() as group:
                yield from _group_joints(site, group, inward, links, 0)
            case Bracket(start, end) if start < end:
                ends = (Link(start, 1, Side.LEFT), Link(end - 1, 1, Side.RIGHT))
                for cost, unit in self.readings(start, end, ends):
                    if site.hub.count == 1 or (unit.symbol(0), unit.symbol(1)) != ("O", "O"):
                        cost += Cost.BARE_BRACKET * (site.hub.count == 1)
                        yield from _group_joints(site, unit, inward, links, cost)


def _can_be_hub(term: Term) -> bool:
    if isinstance(term.body, Group):
        return term.count == 1 and bool(term.body.ports)
    return isinstance(term.body, Bracket) or (term.count == 1 and term.body not in (None, _HYDROGEN))


def _is_well_written(site: Site) -> bool:
    """Written bonds match their branches, and a bare O is a branch only where a chemist would take it for one."""
    written = [(b.term.bond, a.order) for a, b in pairwise([*site.before, Branch(site.hub, None, 0)])]
    written += [(branch.term.bond, branch.order) for branch in site.after]
    if any(bond and order and bond != order for bond, order in written):
        return False
    hub = site.hub.body.symbol if isinstance(site.hub.body, Element) else ""
    bare = {branch.bare for branch in site.branches} - {""}
    bracketed = any(isinstance(branch.term.body, Bracket) and branch.order == 2 for branch in site.branches)
    addend = any(branch.group and not branch.order and not branch.term.charge for branch in site.branches)
    if addend and hub == "C":
        return False
    return all(hub in _DOUBLY_BONDED_TO[symbol] and not bracketed for symbol in bare)


def _style_cost(site: Site, first: bool, mirrored: bool) -> int:
    cost = site.hub.cost + sum(branch.cost + branch.term.cost for branch in site.branches)
    if not isinstance(site.hub.body, Element):
        return cost
    oxo_before, oxo_after = (any(branch.bare for branch in run) for run in (site.before, site.after))
    misplaced = any(branch.order for branch in (site.after if mirrored else site.before))
    opens_label = first and not mirrored and not oxo_before  # the H2 of H2NCO
    return cost + Cost.WRONG_SIDE * ((misplaced and not opens_label) + (oxo_before and oxo_after))


def _link_choices(
    free: tuple[Link, ...], start: float, end: float, first: bool, last: bool
) -> Iterator[tuple[tuple[Link, ...], int]]:
    """The sets of drawn bonds that a site may take, and how far each set is from where it was drawn."""
    costs = {}
    for link in free:
        gap = max(int(start) - link.glyph, link.glyph + 1 - math.ceil(end), 0)
        if (link.side == Side.LEFT and first) or (link.side == Side.RIGHT and last):
            costs[link] = int(gap > 1)
        elif gap <= 1:
            costs[link] = gap + (link.side in (Side.LEFT, Side.RIGHT))
        elif first or last:
            costs[link] = Cost.FAR_END
    near = [link for link in free if link in costs]
    for size in [len(free)] if last else range(len(near) + 1):
        yield from ((taken, sum(costs[link] for link in taken)) for taken in combinations(near, size))


def _without(links: tuple[Link, ...], taken: tuple[Link, ...]) -> tuple[Link, ...]:
    rest = list(links)
    for link in taken:
        rest.remove(link)
    return tuple(rest)


def _atom_joints(site: Site, element: Element, inward: int, links: tuple[Link, ...]) -> Iterator[Joint]:
    branches = site.branches
    charge = sum(branch.term.charge for branch in branches)
    orders = [inward, *(link.order for link in links)]
    orders += [branch.order for branch in branches for _ in range(branch.term.count)]
    for level, valence in enumerate(VALENCES.get(charge, {}).get(element.symbol, ())):
        outward = valence - sum(orders)
        if not 0 <= outward <= 3 or (element.symbol == "O" and 2 in (inward, outward)):
            continue
        if level and not _may_be_hypervalent(element, branches, level - [*orders, outward].count(2)):
            continue
        group = single_atom(*element, charge, (valence,))
        yield Joint(site, group, links, inward, outward, Cost.SULFINYL * (level == 1 and valence == 4))


def _may_be_hypervalent(element: Element, branches: Sequence[Branch], unexplained: int) -> bool:
    """Each step up in valence takes a double bond, unless the atom holds fluorine. Sulfur then holds no hydrogen."""
    bodies = [branch.term.body for branch in branches]
    return (unexplained <= 0 or Element("F") in bodies) and (element.symbol == "P" or _HYDROGEN not in bodies)


def _group_joints(site: Site, group: Group, inward: int, links: tuple[Link, ...], cost: int) -> Iterator[Joint]:
    """Each port of a named group or a repeat takes exactly one bond, from its own side."""
    if any(branch.term.charge or (branch.order and branch.term.count > 1) for branch in site.branches):
        return
    left = [order for order in (inward, *(branch.order for branch in site.before)) if order]
    right = [branch.order for branch in site.after if branch.order]
    links = tuple(sorted(links, key=lambda link: (link.side == Side.RIGHT) - (link.side == Side.LEFT) + link.glyph))
    orders = [*left, *(link.order for link in links), *right]
    wanted = [port.order for port in group.ports]
    if len(wanted) == 1 and (left or right):
        return
    if len(left) <= 1 and len(right) <= 1 and orders == wanted:
        yield Joint(site, group, links, inward, 0, cost)
    elif len(wanted) == 2 and not right and orders == wanted[:1]:
        yield Joint(site, group, links, inward, wanted[1], cost)


def _kind(joint: Joint, port: int) -> str:
    """Names the atom at a port, where that bears on the bond that it can make."""
    if not isinstance(joint.site.hub.body, Element):
        return "O" if joint.group.symbol(port) == "O" else ""
    symbol = joint.site.hub.body.symbol
    return symbol if symbol == "O" or (symbol == "S" and joint.group.ports[0].order == 2) else ""


def _bond_cost(first: str, second: str) -> int | None:
    if first == second == "O":
        return None
    return Cost.SULFENATE * (first + second in ("OS", "SO"))


def _assemble(chain: Chain, links: tuple[Link, ...]) -> Group:
    assembly = Assembly()
    anchors: list[tuple[Link, int]] = []
    previous = 0
    for site, group, taken, inward, outward, _ in chain.joints:
        left, right = _add_hub(assembly, site.hub, group, taken)
        if inward:
            assembly.bond(previous, left, inward)
        for host, run in ((left, site.before), (right, site.after)):
            for branch in run:
                _add_branch(assembly, host, branch)
        left_is_free = not inward and not any(branch.order for branch in site.before)
        anchors += [(link, left if left_is_free and not k else right) for k, link in enumerate(taken)]
        previous = right if outward else 0
    ports = []
    for link in links:
        _, atom = anchors.pop([taken for taken, _ in anchors].index(link))
        ports.append(Port(atom, link.order))
    return assembly.finish(ports)


def _add_hub(assembly: Assembly, hub: Term, group: Group, links: tuple[Link, ...]) -> tuple[int, int]:
    """The hub's leftmost and rightmost atoms. A name that stands alone is placed where its bond ends."""
    named = isinstance(hub.body, Group) and len(links) == 1
    copies = [assembly.add(group, links[0].glyph if named else int(hub.start)) for _ in range(hub.count)]
    for first, second in pairwise(copies):
        assembly.bond(first[-1].atom, second[0].atom, 1)
    return copies[0][0].atom, copies[-1][-1].atom


def _add_branch(assembly: Assembly, host: int, branch: Branch) -> None:
    if branch.group is None:
        assembly.add_hydrogens(host, branch.order * branch.term.count)
        return
    for _ in range(branch.term.count):
        for atom, order in assembly.add(branch.group, int(branch.term.start)):
            assembly.bond(host, atom, order)
