"""Leaving out the signs that would distract from the point being made."""

from collections.abc import Collection
from dataclasses import replace

from svmviz.figures.scene import Layer, Marks, Points, Scene


def without(scene: Scene, signs: Collection[str]) -> Scene:
    """`signs` may hold "rings", "crosses" and "test points"."""
    return replace(scene, layers=[layer for layer in scene.layers if _sign(layer) not in signs])


def _sign(layer: Layer) -> str | None:
    if isinstance(layer, Marks):
        return {"ring": "rings", "cross": "crosses"}.get(layer.symbol)
    return "test points" if isinstance(layer, Points) and layer.hollow else None
