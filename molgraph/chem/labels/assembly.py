"""Turns a chain of joints into atoms and bonds."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from rdkit import Chem

from molgraph.chem.labels.glyphs import Link
from molgraph.chem.labels.group import Group, Port
from molgraph.chem.labels.sites import Branch, Joint
from molgraph.flags import Flag


def assemble(joints: Sequence[Joint], links: Sequence[Link]) -> Group:
    """The group that the joints spell, with a port for each link."""
    assembly = _Assembly()
    anchors: defaultdict[Link, list[int]] = defaultdict(list)
    previous = 0
    for joint in joints:
        left, right = assembly.add_hub(joint)
        if joint.inward:
            assembly.bond(previous, left, joint.inward)
        assembly.add_branches(left, joint.site.before)
        assembly.add_branches(right, joint.site.after)
        for rank, link in enumerate(joint.links):
            anchors[link].append(right if rank or joint.inward or joint.site.before else left)
        previous = right
    ports = tuple(Port(anchors[link].pop(), link.order) for link in links)
    return Group(assembly.mol.GetMol(), ports, assembly.flags, tuple(assembly.glyphs))


class _Assembly:
    def __init__(self) -> None:
        self.mol = Chem.RWMol()
        self.flags: frozenset[Flag] = frozenset()
        self.glyphs: list[int] = []

    def add(self, group: Group, glyph: int) -> list[Port]:
        """Puts a copy of the group at a glyph, and returns the copy's ports."""
        offset = self.mol.GetNumAtoms()
        self.mol.InsertMol(group.mol)
        self.flags |= group.flags
        self.glyphs += group.glyphs or [glyph] * group.mol.GetNumAtoms()
        return [Port(atom + offset, order) for atom, order in group.ports]

    def bond(self, first: int, second: int, order: int) -> None:
        self.mol.AddBond(first, second, Chem.BondType.values[order])

    def add_hub(self, joint: Joint) -> tuple[int, int]:
        """Returns the hub's leftmost and rightmost atoms. A name is placed where its bond ends."""
        hub = joint.site.hub
        glyph = joint.links[0].glyph if joint.links and not hub.symbol else int(hub.start)
        copies = [self.add(joint.group, glyph) for _ in range(hub.copies)]
        for first, second in pairwise(copies):
            self.bond(first[-1].atom, second[0].atom, 1)
        return copies[0][0].atom, copies[-1][-1].atom

    def add_branches(self, host: int, branches: Sequence[Branch]) -> None:
        for term, group, order, _ in branches:
            if group is None:
                atom = self.mol.GetAtomWithIdx(host)
                atom.SetNumExplicitHs(atom.GetNumExplicitHs() + order * term.copies)
                continue
            for _ in range(term.copies):
                for port in self.add(group, int(term.start)):
                    self.bond(host, port.atom, port.order)
