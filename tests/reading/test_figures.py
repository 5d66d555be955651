"""What is not chemistry gives no accepted structure, as a picture of its own or on a page."""

import cv2
import numpy as np
import pytest

from tests.drawing import Paper


def plot(paper, random):
    paper.line((100, 100), (100, 600), (800, 600))
    for _ in range(2):
        paper.line(*zip(range(130, 800, 55), random.integers(250, 400, 13).tolist(), strict=True))
    for x in range(100, 800, 110):
        paper.write(str(x // 10), x, 615)
    paper.write("OD", 30, 300)


def circuit(paper, random):
    zigzag = [(300 + 22 * k, 150 + 20 * (-1) ** k) for k in range(1, 7)]
    paper.line((150, 330), (150, 150), (300, 150), *zigzag, (454, 150), (700, 150), (700, 340))
    paper.line((700, 360), (700, 550), (150, 550), (150, 360))
    for x, y, half in ((700, 340, 35), (700, 360, 35), (150, 330, 40), (150, 360, 20)):
        paper.line((x - half, y), (x + half, y))
    for text, x, y in (("R1", 355, 85), ("C", 750, 335), ("V", 70, 330)):
        paper.write(text, x, y)


def flow_chart(paper, random):
    paper.pen.polygon([(450, 250), (560, 320), (450, 390), (340, 320)], outline=0, width=3)
    for text, y in (("START", 110), ("STOP", 470)):
        paper.pen.rectangle((350, y, 550, y + 70), outline=0, width=3)
        paper.write(text, 400, y + 15)
    for line in (((450, 180), (450, 250)), ((450, 390), (450, 470)), ((560, 320), (640, 320))):
        paper.line(*line)
    for text, x, y in (("OK", 428, 302), ("NO", 648, 302), ("YES", 465, 410)):
        paper.write(text, x, y)


def micrograph(paper, random):
    grain = cv2.GaussianBlur(random.standard_normal((450, 650)), (0, 0), 7)
    for y, x in np.argwhere(abs(grain) < 0.005).tolist():
        paper.pen.point((x + 100, y + 100), 0)


@pytest.mark.parametrize("figure", [plot, circuit, flow_chart, micrograph])
def test_a_figure_is_not_accepted(read, read_page, figure):
    paper = Paper(1700, 2200)
    figure(paper, np.random.default_rng(0))
    assert read(paper.pixels[:700, :900]).flags
    assert all(structure.flags for structure in read_page(paper.pixels))
