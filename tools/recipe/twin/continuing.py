"""The short way, for two CPU cores: a release's teacher and student learn the recipe's data.

Only the teacher's heads move. Where a row has no labels, each learns its earlier chances.
"""

from recipe.twin.adapted_bert import AdaptedBertEncoder
from recipe.twin.inheriting import inherited
from recipe.twin.network import Network
from recipe.twin.stages import Workshop


class ShortWorkshop(Workshop):
    _takes_gpu = False

    def _start(self, stage: str) -> tuple[Network, Network]:
        stem, settings = self._work / "first" / stage, self._plans[stage]["settings"]
        bert = self._bert if stage == "teacher" else None
        network, guide = (
            inherited(stem, settings, self._about, bert, own) for own in (False, True)
        )
        guide.requires_grad_(False).eval().teaches_entities = False
        if isinstance(encoder := network.encoder, AdaptedBertEncoder):
            encoder.remembered = guide.encoder.remembered = {}
            for each in (network, guide):
                self._quickened(each, fix_adapters=True)
        return network, guide
