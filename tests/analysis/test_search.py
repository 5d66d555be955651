import itertools
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image
from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator

from molgraph import Flag, Lake, MolgraphError
from molgraph.analysis import cache, features, graphs, index
from molgraph.analysis.queries import read_queries
from molgraph.demo import CONTENTS
from molgraph.structure import Kind
from tests.analysis.lakes import ANILIDES, ASPIRIN, CAFFEINE, PARACETAMOL, PHENACETIN, UNRESOLVED, drawn, write_lake
from tests.drawing import canonical, draw

L_ALANINE, D_ALANINE, ALANINE = "C[C@H](N)C(=O)O", "C[C@@H](N)C(=O)O", "CC(N)C(=O)O"
L_ALANINE_SALT = "C[C@H](N)C(=O)[O-].[Na+]"
TAUTOMERS = {
    "Oc1ccccn1": "O=c1cccc[nH]1",
    "CC(=O)CC(C)=O": "CC(O)=CC(C)=O",
    "Cc1nnn[nH]1": "Cc1nn[nH]n1",
    "O=C1CC(C)=NN1c1ccccc1": "Oc1cc(C)nn1-c1ccccc1",
    "C[C@H](CC)c1c(O)c2ccccc2oc1=O": "C[C@H](CC)c1c(O)oc2ccccc2c1=O",
}
ISOMERS = {
    "C[C@H](CC)C(=O)c1ccccc1": "C[C@@H](CC)C(=O)c1ccccc1",
    "C/C=C/C=C\\C(=O)O": "C/C=C\\C=C\\C(=O)O",
    "CC=CCC": "C=CCCC",
    "Clc1ccccc1": "ClC1CCCCC1",
    "[2H]C([2H])([2H])Oc1ccccc1": "COc1ccccc1",
}


@pytest.fixture(scope="module")
def lake(tmp_path_factory):
    patents = {
        "US-1-B2": [[drawn(PARACETAMOL, label="12a"), ASPIRIN], None, [ANILIDES, "*O", UNRESOLVED]],
        "EP-2-A1": [[L_ALANINE, D_ALANINE, ALANINE, L_ALANINE_SALT], [drawn(PARACETAMOL, Flag.CUT_OFF), PHENACETIN]],
        "WO-3-A1": [list(TAUTOMERS), list(ISOMERS), ["*c1ccc2*c(*)cc2c1"]],
    }
    return write_lake(tmp_path_factory.mktemp("lake"), patents)


def found(lake, query, **criteria):
    return sorted(lake.search(query, **criteria).hits["smiles"].to_pylist())


def test_a_hit_says_where_it_is_and_those_that_await_review_are_counted(lake):
    result = lake.search("Oc1ccc(NC(=O)C)cc1")
    [hit] = result.hits.select(["patent_number", "page", "label", "confidence", "score"]).to_pylist()
    assert list(hit.values()) == ["US-1-B2", 1, "12a", 0.99, 1.0]
    assert result.awaiting_review == 1
    everything = lake.search(PARACETAMOL, review=True)
    assert (everything.hits["flags"].to_pylist(), everything.awaiting_review) == ([["cut_off"], []], 0)


@pytest.mark.parametrize("query", [L_ALANINE, Chem.MolToInchiKey(Chem.MolFromSmiles(L_ALANINE))])
@pytest.mark.parametrize(
    ("criteria", "expected"),
    [
        ({}, [L_ALANINE]),
        ({"any_salt": True}, [L_ALANINE, L_ALANINE_SALT]),
        ({"any_stereo": True}, [L_ALANINE, D_ALANINE, ALANINE]),
        ({"any_stereo": True, "any_salt": True}, [L_ALANINE, D_ALANINE, ALANINE, L_ALANINE_SALT]),
    ],
)
def test_stereo_and_salts_count_unless_waived_and_the_rest_are_counted(lake, query, criteria, expected):
    assert found(lake, query, **criteria) == sorted(map(canonical, expected))
    assert lake.search(query, **criteria).other_forms == 4 - len(expected)


@pytest.mark.parametrize(("stored", "query"), TAUTOMERS.items())
def test_tautomers_are_alike(lake, stored, query):
    assert found(lake, query) == [canonical(stored)]


@pytest.mark.parametrize(("stored", "query"), ISOMERS.items())
def test_other_isomers_are_not(lake, stored, query):
    assert (found(lake, stored), found(lake, query)) == ([canonical(stored)], [])


def test_a_racemate_is_not_one_of_its_enantiomers_but_contains_both(tmp_path):
    one, mirror, other = "C[C@H](O)[C@H](C)N", "C[C@@H](O)[C@@H](C)N", "C[C@H](O)[C@@H](C)N"
    forms = {"one": one, "racemate": f"{one} |&1:1,3|", "either": f"{one} |o1:1,3|", "epimers": f"{one} |&1:1|"}
    forms["salt"] = f"{mirror}.Cl |&1:1,3|"
    lake = write_lake(tmp_path, {"US-1-B2": [[drawn(smiles, label=name) for name, smiles in forms.items()]]})

    def labels(query, **criteria):
        return set(lake.search(query, **criteria).hits["label"].to_pylist())

    assert (labels(one), labels(mirror), lake.search(mirror).other_forms) == ({"one"}, set(), 5)
    assert labels(Chem.MolToInchiKey(Chem.MolFromSmiles(one))) == {"one"}
    assert labels("CC(O)C(C)N") == labels(drawn(forms["racemate"]).inchi_key) == {"racemate", "either"}
    assert labels(f"{mirror} |&1:1,3|") == {"racemate"}
    assert labels(f"{one} |&1:1,3|", any_salt=True) == {"racemate", "salt"}
    assert labels(f"{mirror} |o1:1,3|") == {"either"}
    assert labels(f"{other} |&1:1,3|") == set()
    assert labels(other, any_stereo=True) == set(forms) - {"salt"}
    assert labels(mirror, substructure=True) == {"racemate", "either", "salt"}


@pytest.mark.parametrize("criteria", [{}, {"any_salt": True, "any_stereo": True}, {"similar": 0.1}])
def test_only_a_molecule_is_an_exact_or_similar_hit(tmp_path, criteria):
    drawings = {Kind.POLYMER: "OCCO |Sg:n:1,2:n:ht|", Kind.FRAGMENT: "*OCCO", Kind.MARKUSH: "*C.OCCO |m:0:3.4|"}
    page = [replace(drawn("OCCO", Flag(kind)), kind=kind, smiles=smiles) for kind, smiles in drawings.items()]
    lake = write_lake(tmp_path, {"US-1-B2": [page]})
    result = lake.search("OCCO", review=True, **criteria)
    assert (len(result.hits), result.other_forms, len(result.markush)) == (0, 0, 1)
    assert set(lake.search("OCCO", review=True, substructure=True).hits["kind"].to_pylist()) == {"polymer", "fragment"}


def test_the_key_of_a_stereoisomer_that_the_lake_lacks_finds_the_others(lake):
    stored, other = next(iter(ISOMERS.items()))
    key = Chem.MolToInchiKey(Chem.MolFromSmiles(other))
    assert found(lake, key) == []
    assert found(lake, key, any_stereo=True) == found(lake, key[:14]) == [canonical(stored)]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("OC1=CC=C(C=C1)NC(C)=O", [PARACETAMOL, PHENACETIN]),
        ("[OH]c1ccc(N*)cc1", [PARACETAMOL]),
        ("[H]Oc1ccc(N)cc1", [PARACETAMOL]),
        ("[#6;a][CX3](=O)[OX2H1]", [ASPIRIN]),
        ("cC(=O)O", [ASPIRIN]),
        ("[Na+]", [L_ALANINE_SALT]),
        (L_ALANINE, [L_ALANINE, L_ALANINE_SALT]),
        ("[Pt]", []),
    ],
)
def test_a_substructure_is_a_smiles_or_a_smarts(lake, query, expected):
    assert found(lake, query, substructure=True) == sorted(map(canonical, expected))


def test_the_index_agrees_with_rdkit_molecule_by_molecule(tmp_path):
    drugs = [one for pages in CONTENTS.values() for page in pages.values() for one in page if not {*".*"} & {*one}]
    lake = write_lake(tmp_path, {"US-1-B2": [drugs[:6], drugs[6:]]})
    mols = {smiles: Chem.MolFromSmiles(smiles) for smiles in drugs}
    rings = ["[R2]", "[r5]:[r6]", "[D3]-!@[D3]", "[#6]1~[#6]~[#7]~[#6]~[#7]1", "[S,c]1[c;H0,H1]cccc1"]
    for smarts in [*rings, "[#7;!H0]", "[$(C=O)]~[#8,#7]", "[!N]C(=O)[!#7]", "[S&X2,N&X3;!$(N=O)]C=O", "[#7][#6]=O"]:
        expected = sorted(smiles for smiles, mol in mols.items() if mol.HasSubstructMatch(Chem.MolFromSmarts(smarts)))
        assert found(lake, smarts) == expected != []
    morgan = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=2048).GetFingerprint
    for query in (ASPIRIN, CAFFEINE):
        scores = [DataStructs.TanimotoSimilarity(morgan(Chem.MolFromSmiles(query)), morgan(m)) for m in mols.values()]
        hits = lake.search(query, similar=0.2).hits
        assert hits["score"].to_pylist() == sorted((score for score in scores if score >= 0.2), reverse=True) != []


@pytest.mark.parametrize("most_ways", [100, 1])
def test_the_arrays_agree_with_rdkit_also_where_they_give_up(tmp_path, monkeypatch, most_ways):
    monkeypatch.setattr(graphs, "_MOST_WAYS", most_ways)
    monkeypatch.setattr(index, "_AT_ONCE", 4)
    odd = "C1CC2CC1C2 C1CCC2CCCCC2C1 C1CCC(C1)C1CCCC1 C1CC1CCC FS(F)(F)(F)(F)c1ccccc1 N->[Pt](<-N)(Cl)Cl C [2H]OC"
    smiles = [canonical(one) for one in (*odd.split(), CAFFEINE, ASPIRIN, L_ALANINE_SALT, "C/C=C/C", "C/C=C\\C")]
    page = [replace(UNRESOLVED, smiles=one, flags=()) for one in smiles]
    lake = write_lake(tmp_path, {"US-1-B2": [page[:7], page[7:]]})
    plain = "C CCCCCCCCCC C1CCCCC1 C1CCCC1 C1CCC1 CC(C)C FS(F)(F)(F)F CC=O c1cncn1C N[Pt] Cl[Pt]Cl"
    for query in f"{plain} N->[Pt] [#7]~[Pt] [2H] C[O-] C/C=C/C O.O.O cC [#6]!-[#8] [#6]=&!@[#8] [#7]-,:[#6]".split():
        [pattern] = (one.pattern for one in read_queries(query))
        expected = [one for one in smiles if Chem.MolFromSmiles(one).HasSubstructMatch(pattern, useChirality=True)]
        assert found(lake, query, substructure=True) == sorted(expected), query


def test_markush_drawings_are_listed_apart(lake):
    for criteria in ({}, {"similar": 0.1}, {"substructure": True}):
        result = lake.search(PHENACETIN, review=True, **criteria)
        assert result.markush["smiles"].to_pylist() == [canonical(ANILIDES)]
        assert set(result.hits["kind"].to_pylist()) == {"molecule"}
        assert "does not mean that a claim covers" in result.notes[-1]
    assert lake.search("Cc1cc2ccccc2o1").markush["page"].to_pylist() == [3]
    assert not lake.search(ASPIRIN).markush


def test_an_empty_result_says_what_was_searched(lake):
    assert lake.search(CAFFEINE).notes == (
        "No hit among 21 structures drawn in 3 documents.",
        "Not in the lake, and so not searched: 0 failed documents, 1 failed page, 1 unresolved drawing, "
        "and all compounds that a patent only names.",
    )


@pytest.mark.parametrize("criteria", [{}, {"similar": 0.5}, {"substructure": True}])
def test_an_empty_lake_has_no_hits(tmp_path, criteria):
    assert found(write_lake(tmp_path, {}), ASPIRIN, **criteria) == []


@pytest.mark.parametrize(
    ("query", "fault", "position"),
    [
        ("CC(C", "no partner", 2),
        ("c1ccccc1C2CC", "never closed", 9),
        ("ClC(C)(C)(C)C", "too many bonds", 2),
        ("Cc1ccnc1", r"written \[nH]", 1),
        ("CC O", "does not belong", 2),
        ("CC\N{EN DASH}O", "does not belong", 2),
        ("aspirin", "like a name", 0),
        ("C[C@H](O)N |&1:1", "extension", 11),
        ("[CX3]?", "cannot be read", 5),
    ],
)
def test_a_bad_query_is_pointed_at(lake, query, fault, position):
    with pytest.raises(MolgraphError, match=fault) as error:
        lake.search(query)
    assert str(error.value).splitlines()[1:] == [f"  {query}", f"  {' ' * position}^"]


@pytest.mark.parametrize(
    ("query", "criteria", "message"),
    [
        ("[OX2H]", {"exact": True}, "is a SMARTS"),
        ("CCO", {"similar": 70}, "at most 1"),
        ("CCO", {"similar": 0.7, "substructure": True}, "not several"),
        ("RYYVLZVUVIJVGH-UHFFFAOYSA-N", {"similar": 0.7}, "Give its SMILES"),
        ("InChI=1S/nonsense", {}, "not a valid InChI"),
        ("absent.png", {}, "no file absent.png"),
        ("", {}, "not valid"),
    ],
)
def test_a_search_that_makes_no_sense_is_refused(lake, query, criteria, message):
    with pytest.raises(MolgraphError, match=message):
        lake.search(query, **criteria)


def molfile(smiles, name):
    return name + Chem.MolToMolBlock(Chem.MolFromSmiles(smiles))


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("q.smi", f"# mine\n{ASPIRIN} é\n\n{PHENACETIN}\tb\n", "utf-8"),
        ("q.csv", f"Name,SMILES\r\né,{ASPIRIN}\r\nb,{PHENACETIN}\r\n", "utf-8-sig"),
        ("q.csv", f"Leads;\r\nID;InChI Key\r\né;BSYNRYMUTXBXSQ-UHFFFAOYSA-N\r\n;\r\nb;{PHENACETIN}\r\n", "cp1252"),
        ("q.txt", f"smiles\tname\r\n{ASPIRIN}\té\r\n{PHENACETIN}\tb\r\n", "utf-16"),
        ("q.sdf", f"{molfile(ASPIRIN, 'é')}$$$$\n{molfile(PHENACETIN, 'b')}$$$$\n".replace("\n", "\r\n"), "utf-8"),
    ],
    ids=["smiles", "excel", "european excel", "unicode text", "sdf"],
)
def test_a_file_holds_many_named_queries(lake, tmp_path, name, text, encoding):
    (tmp_path / name).write_bytes(text.encode(encoding))
    hits = lake.search(tmp_path / name).hits
    assert hits.select(["query", "smiles"]).to_pydict() == {"query": ["é", "b"], "smiles": [ASPIRIN, PHENACETIN]}


def test_a_bad_line_of_a_file_is_named(lake, tmp_path):
    (tmp_path / "q.smi").write_text("CCO\n\nCC(C\n")
    with pytest.raises(MolgraphError, match=r"q\.smi, line 3: .*no partner"):
        lake.search(tmp_path / "q.smi")


def test_a_query_may_be_a_molfile_an_inchi_a_molecule_or_a_structure(lake, tmp_path):
    (tmp_path / "q.mol").write_text(molfile(ASPIRIN, ""))
    mol = Chem.MolFromSmiles(ASPIRIN)
    assert found(lake, [str(tmp_path / "q.mol"), Chem.MolToInchi(mol), mol, drawn(ASPIRIN)]) == [ASPIRIN] * 4


def test_a_query_may_be_a_picture(lake, tmp_path):
    Image.fromarray(draw(PHENACETIN)).save(tmp_path / "seen.png")
    result = lake.search(tmp_path / "seen.png")
    assert result.hits["smiles"].to_pylist() == [PHENACETIN]
    assert result.notes[0] == f"seen.png was read as {PHENACETIN}"


def test_the_index_follows_the_lake_and_works_out_each_molecule_once(tmp_path, monkeypatch):
    seen, tabulate = [], features.tabulate
    monkeypatch.setattr(features, "tabulate", lambda smiles: seen.extend(filter(None, smiles)) or tabulate(smiles))
    lake = write_lake(tmp_path, {"US-1-B2": [[ASPIRIN]]})
    assert found(lake, "[#6]") == [ASPIRIN]
    write_lake(tmp_path, {"US-1-B2": [[CAFFEINE]], "US-2-B2": [[CAFFEINE]]}, model="newer")
    assert found(lake, "[#6]") == found(Lake(tmp_path), "[#6]") == [CAFFEINE] * 2
    assert seen == [ASPIRIN, CAFFEINE]


def test_searches_at_once_share_a_cache_that_stays_small_and_may_be_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "_MOST_SMALL_FILES", 3)
    for count in range(1, 5):
        write_lake(tmp_path / "lake", {f"US-{count}-B2": [["C" * count + "O"]]})
        with ThreadPoolExecutor() as threads:
            assert list(threads.map(lambda _: len(found(Lake(tmp_path / "lake"), "[#8]")), range(3))) == [count] * 3
    write_lake(tmp_path / "lake", {"US-5-B2": [["OO"]]})
    assert len(found(Lake(tmp_path / "lake"), "[#8]")) == 5
    files = list((tmp_path / "cache").rglob("*.arrow"))
    assert 0 < len(files) < 3
    os.truncate(files[0], 100)
    assert len(found(Lake(tmp_path / "lake"), "[#8]")) == 5


def test_many_new_molecules_are_indexed_in_other_processes(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "_TASK", 2)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "2")
    smiles = sorted(canonical("".join(atoms)) for atoms in itertools.product(["C", "CC"], "NOS"))
    assert found(write_lake(tmp_path, {"US-1-B2": [smiles]}), "[#6]") == smiles


def test_a_search_writes_nothing_to_the_lake_and_needs_no_cache_torch_or_ray(lake, tmp_path):
    files = set(Path(lake.store.root).rglob("*"))
    (tmp_path / "not a folder").touch()
    script = "import molgraph, sys; print(len(molgraph.Lake(sys.argv[1]).search(sys.argv[2]).hits), *sys.modules)"
    environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "not a folder")}
    command = [sys.executable, "-c", script, lake.store.url, ASPIRIN]
    hits, *modules = subprocess.check_output(command, text=True, env=environment).split()
    assert hits == "1"
    assert not {"torch", "ray", "mlflow"} & set(modules)
    assert set(Path(lake.store.root).rglob("*")) == files
