"""Drawings sketched as graphs, so that no network stands between a case and its answer."""

import cmath

import cv2
import numpy as np

from molgraph.chem.build import build
from molgraph.chem.labels import Abbreviations
from molgraph.locate.rect import Rect
from molgraph.recognise.classes import Edge, Mark, Script
from molgraph.recognise.drawing import Bond, Character, Drawing, End, Site
from molgraph.verify.compound import Compound
from molgraph.verify.part import Part

UNIT = 30
UP, LEFT, RIGHT = (cmath.rect(UNIT, angle) for angle in np.radians([-90, 150, 30]))


def site(at, text="", mark=Mark.VERTEX):
    """A label that starts at a point, or a mark."""
    characters = [Character(c, Script.SUB if c.isdigit() else Script.BASE, at + 10 * k) for k, c in enumerate(text)]
    return Site(Mark.NONE if text else mark, complex(at), tuple(characters))


def sketch(sites, *bonds, **notation):
    """Each bond is two numbers of sites, and then perhaps its kind and confidence."""

    def end(near, far):
        characters = sites[near].characters
        return End(
            sites[near], min(range(len(characters)), key=lambda k: abs(characters[k].at - sites[far].at), default=0)
        )

    joined = [Bond(end(one, other), end(other, one), *(kind or [Edge.SINGLE])) for one, other, *kind in bonds]
    return Drawing(sites, UNIT, joined, **notation)


def chain(count):
    return [(k, k + 1) for k in range(count - 1)]


def hexagon(centre, *labels):
    return [site(centre + cmath.rect(UNIT, np.pi * (k / 3 - 0.5)), "".join(labels[k : k + 1])) for k in range(6)]


BENZENE = [(k, (k + 1) % 6, Edge.DOUBLE if k % 2 else Edge.SINGLE) for k in range(6)]


def built(sites, *bonds):
    return build(sketch(sites, *bonds), Abbreviations.load())


def compound(drawing):
    mol, flags = build(drawing, Abbreviations.load())
    return Compound([Part(drawing, Rect.spanning(drawing.points).grown(6), mol, flags, 1.0)])


def inked(*lines):
    """A page with polylines on it."""
    page = np.zeros((300, 500), np.uint8)
    for line in lines:
        cv2.polylines(page, [np.array([(round(point.real), round(point.imag)) for point in line])], False, 255, 2)
    return page


def arc(centre, width, height, start=0, stop=360):
    angles = np.radians(np.linspace(start, stop, 40))
    return centre + width * np.cos(angles) + 1j * height * np.sin(angles)
