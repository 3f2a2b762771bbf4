"""Keeps what this version makes, for later versions to be tested against: python -m tests.production.release

It writes VERSION and VERSION-busy in tests/production/released. Run it for each release, and never again
for one that is out.
"""

import gzip
import json
import shutil
import tempfile
from pathlib import Path

from evalsite import __version__
from tests.production.site import Site
from tests.translation.engines import shop
from translation.engines.folder import pack
from translation.engines.models import load
from translation.engines.training import train

RELEASED = Path(__file__).parent / "released"
VISITS = "tests.production.visits"
SMALL = {**shop.TINY, "embedding_size": 16, "hidden_size": 16, "epochs": 12}
ENGINES = {"pbsmt": {"tuning_rounds": 1}, "nmt_t": SMALL, "nmt_m": {**SMALL, "picture_size": 8}}


def write_json(path, value):
    path.write_text(json.dumps(value, indent=1, sort_keys=True, ensure_ascii=False) + "\n", encoding="utf-8")


def keep_site(folder, scratch):
    with Site(scratch) as site:
        study = site.call("open_study", listings=24, team=4, annotators_per_listing=2)
        site.call("simulate_all", campaign=study["campaign"], first=3)
        site.call("tests.production.training.add_trained_model")
        expected = {
            "study": study,
            "answers": site.call("ledger")["answers"],
            "contents": site.call("contents"),
        }
        expected["means"] = site.call("means", campaign=study["campaign"])
        write_json(folder / "site.json", expected)
        write_json(folder / "openapi.json", site.call("tests.production.schema.current_schema"))
        site.run("evalsite", "backup", folder / "backup.zip")
    keep_data_folder(folder, scratch)


def stored_data_of(site, facts):
    stored = {}
    for own in filter(None, (facts, facts.get("marketplace"))):
        stored |= site.call(f"{VISITS}.stored_data", token=facts["token"], project=own["project"])
    return stored


def keep_busy_site(folder, scratch):
    with Site(scratch) as site:
        facts = site.call("tests.production.busy_site.fill")
        token, campaigns = facts["token"], facts["campaigns"]
        export = site.call(
            f"{VISITS}.download", token=token, path=f"campaigns/{campaigns['taste']}/judgments/"
        )
        (folder / "taste-judgments.csv").write_bytes(export.encode())
        facts["looks"] = {name: site.call(f"{VISITS}.looks", campaign=pk) for name, pk in campaigns.items()}
        stored = stored_data_of(site, facts)
        (folder / "stored.json.gz").write_bytes(gzip.compress(json.dumps(stored).encode()))
        write_json(folder / "site.json", facts | {"contents": site.call("contents")})
        site.run("evalsite", "backup", folder / "backup.zip")
    keep_data_folder(folder, scratch)


def keep_data_folder(folder, scratch):
    (folder / "backup.zip").chmod(0o644)
    (scratch / "data" / "secret_key").unlink()
    shutil.make_archive(folder / "data", "zip", scratch / "data")


def save_resnet(folder):
    from transformers import ResNetConfig, ResNetModel

    ResNetModel(ResNetConfig(embedding_size=8, hidden_sizes=[8, 8, 1024, 8], depths=[1] * 4)).save_pretrained(
        folder
    )
    return folder


def keep_models(folder, scratch):
    pictures = shop.paint(scratch)
    picture_options = {"resnet": str(save_resnet(scratch / "resnet")), "feature_cache": str(scratch)}
    data, unseen = shop.shop(pictures)
    sources, translations = [pair.source for pair in unseen], {}
    for engine, options in ENGINES.items():
        train(engine, data, scratch / engine, options | (picture_options if engine == "nmt_m" else {}))
        pack(scratch / engine, folder / f"{engine}.zip")
        # Without pictures, so that no ResNet has to be kept too.
        translations[engine] = dict(zip(sources, load(scratch / engine).translate(sources), strict=True))
    write_json(folder / "translations.json", translations)


def keep(name, *keepers):
    with tempfile.TemporaryDirectory() as temporary:
        made, scratch = Path(temporary) / "made", Path(temporary) / "scratch"
        made.mkdir()
        for keeper in keepers:
            keeper(made, scratch)
        shutil.rmtree(RELEASED / name, ignore_errors=True)
        print(shutil.copytree(made, RELEASED / name))


if __name__ == "__main__":
    keep(__version__, keep_site, keep_models)
    keep(f"{__version__}-busy", keep_busy_site)
