"""A formula is a chain of sites, and these are the rules that one site must keep.

A site is a hub with the branches written before and after it: the C, H and (OH) of CH(OH). Whatever valence the hub
has left is its bond to the next hub.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from molgraph.chem.labels.glyphs import Link, Side
from molgraph.chem.labels.grammar import Bracket, Term
from molgraph.chem.labels.group import Group, single_atom
from molgraph.chem.labels.valence import DOUBLY_BONDED_TO, HYDROGEN, VALENCES, Cost, Element


class Branch(NamedTuple):
    term: Term
    group: Group | None  # None for hydrogens and signs
    order: int  # 0 for signs and counter-ions
    cost: int = 0

    @property
    def load(self) -> int:
        return self.order * self.term.copies

    @property
    def is_oxo(self) -> bool:
        """A doubly bonded O or S with no brackets to say so."""
        return self.order == 2 and isinstance(self.term.body, Element)

    @property
    def is_bracket(self) -> bool:
        return isinstance(self.term.body, Bracket)


class Site(NamedTuple):
    before: tuple[Branch, ...]
    hub: Term
    after: tuple[Branch, ...]

    @property
    def branches(self) -> tuple[Branch, ...]:
        return self.before + self.after

    @property
    def first(self) -> Term:
        return self.before[0].term if self.before else self.hub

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


def can_be_hub(term: Term) -> bool:
    if isinstance(term.body, Group):
        return term.copies == 1 and bool(term.body.ports)
    return isinstance(term.body, Bracket) or (term.copies == 1 and term.body not in (None, HYDROGEN))


def is_well_written(site: Site) -> bool:
    """Whether every written bond matches its branch, and every branch can stand on the hub."""
    written = [(b.term.bond, a.order) for a, b in pairwise([*site.before, Branch(site.hub, None, 0)])]
    written += [(branch.term.bond, branch.order) for branch in site.after]
    if any(bond and order and bond != order for bond, order in written):
        return False
    return all(_can_stand_on(site, branch) for branch in site.branches)


def _can_stand_on(site: Site, branch: Branch) -> bool:
    hub = site.hub.symbol
    if branch.is_oxo:  # once one is in brackets, as in S(O)OMe, a bare O is in the chain
        bracketed = any(other.is_bracket and other.order == 2 for other in site.branches)
        return hub in DOUBLY_BONDED_TO[branch.term.symbol] and not bracketed
    if branch.group is None:
        return True
    if not branch.order:  # the HCl of NH2HCl, or an ion
        return hub == "N" or branch.term.cost == Cost.SALT
    return hub != "O" or branch.group.symbol(0) != "O"


def style_cost(site: Site, first: bool, mirrored: bool) -> int:
    """The cost of a site in a label that reads from left to right, or in one that is mirrored, as H3CO2C is."""
    cost = site.hub.cost + sum(branch.cost + branch.term.cost for branch in site.branches)
    if not site.hub.symbol:
        return cost
    oxo_before, oxo_after = (any(branch.is_oxo for branch in run) for run in (site.before, site.after))
    misplaced = any(branch.order for branch in (site.after if mirrored else site.before))
    opens_label = first and not mirrored and not oxo_before  # the H2 of H2NCO
    cost += Cost.NITROSO * (site.hub.symbol == "N" and (oxo_before or oxo_after))
    return cost + Cost.WRONG_SIDE * ((misplaced and not opens_label) + (oxo_before and oxo_after))


def is_strained(sites: Sequence[Site], may_be_mirrored: bool) -> bool:
    """Whether valences fit only because carbons are read both ways round, as in OCH2CH with one of its bonds lost."""

    def has_plain_branch(run: tuple[Branch, ...]) -> bool:
        return any(branch.order == 1 and not branch.is_bracket for branch in run)

    carbons = [site for site in sites if site.hub.symbol == "C"]
    forwards = [site for site in carbons if has_plain_branch(site.after)]
    backwards = any(has_plain_branch(site.before) for site in carbons if site is not sites[0])
    oxo_first = not may_be_mirrored and any(branch.is_oxo for site in forwards for branch in site.before)
    return oxo_first or (backwards and bool(forwards))


def link_cost(link: Link, site: Site, first: bool, last: bool) -> int | None:
    """How far a site is from where a bond was drawn, or None if it is out of reach."""
    gap = max(int(site.first.start) - link.glyph, link.glyph + 1 - math.ceil(site.end), 0)
    if gap > 1 and link.side == Side.LEFT and last and not first:
        return Cost.BACK_TO_FRONT
    if gap > 1:
        return Cost.FAR_END if first or last else None
    faces_bond = (link.side == Side.LEFT and first) or (link.side == Side.RIGHT and last)
    return 0 if faces_bond else gap + (link.side in (Side.LEFT, Side.RIGHT))


def atom_joints(site: Site, element: Element, inward: int, links: tuple[Link, ...]) -> Iterator[Joint]:
    charge = sum(branch.term.charge for branch in site.branches)
    orders = [inward, *(link.order for link in links)]
    orders += [branch.order for branch in site.branches for _ in range(branch.term.copies)]
    for level, valence in enumerate(VALENCES.get(charge, {}).get(element.symbol, ())):
        outward = valence - sum(orders)
        if not 0 <= outward <= 3 or (element.symbol == "O" and 2 in (inward, outward)):  # that O is a branch
            continue
        if not level or _may_be_hypervalent(site, level, [*orders, outward]):
            cost = Cost.SULFINYL * (level == 1 and valence == 4)
            cost += Cost.UNWRITTEN_DOUBLE * (inward == 2 and not site.first.bond)
            yield Joint(site, single_atom(*element, charge, (valence,)), links, inward, outward, cost)


def _may_be_hypervalent(site: Site, level: int, orders: list[int]) -> bool:
    """Each step up in valence takes a double bond, unless the atom holds fluorine. Only phosphorus keeps a hydrogen."""
    symbols = [branch.term.symbol for branch in site.branches]
    explained = orders.count(2) >= level or ("F" in symbols and 3 not in orders)
    return explained and (site.hub.symbol == "P" or "H" not in symbols)


def group_joints(site: Site, group: Group, inward: int, links: tuple[Link, ...], cost: int = 0) -> Iterator[Joint]:
    """Each port of a named group or a repeat takes exactly one bond, from its own side."""
    left = [order for order in (inward, *(branch.order for branch in site.before)) if order]
    right = [branch.order for branch in site.after]
    wanted = [port.order for port in group.ports]
    if any(not b.order or b.term.copies > 1 for b in site.branches) or max(len(left), len(right)) >= len(wanted):
        return
    links = tuple(sorted(links, key=lambda link: link.glyph + (link.side == Side.RIGHT) - (link.side == Side.LEFT)))
    orders = [*left, *(link.order for link in links), *right]
    if orders == wanted:
        yield Joint(site, group, links, inward, 0, cost)
    elif orders == wanted[:1] and not right:
        yield Joint(site, group, links, inward, wanted[1], cost)


def chalcogen(joint: Joint, port: int) -> str:
    """The symbol of an oxygen or a divalent sulfur at a hub's port: the atoms that are choosy about neighbours."""
    symbol = joint.site.hub.symbol or joint.group.symbol(port)
    return symbol if symbol == "O" or (symbol == "S" and joint.group.ports[port].order == 2) else ""


def bond_cost(previous: str, joint: Joint) -> int | None:
    """The cost of the bond to a joint from a hub with the given chalcogen, or None if it cannot be."""
    if joint.site.before and joint.site.first.start % 1 and not previous:
        return None  # the oxygens of O2 belong to one atom: CO2C is not C(=O)C(=O)
    return {"OO": None, "OS": Cost.SULFENATE, "SO": Cost.SULFENATE}.get(previous + chalcogen(joint, 0), 0)
