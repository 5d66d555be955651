"""A small corpus of made-up patents, to try the product on."""

from molgraph.demo.corpus import CONTENTS, write_corpus

__all__ = ["CONTENTS", "write_corpus"]
