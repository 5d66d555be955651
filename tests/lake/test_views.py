from molgraph import Flag
from tests.analysis.lakes import ANILIDES, ASPIRIN, CAFFEINE, PARACETAMOL, drawn, write_lake

PATENTS = {
    "US-1-B2": [[ASPIRIN, ASPIRIN, ANILIDES]],
    "EP-2-A1": [[ASPIRIN, CAFFEINE, drawn(PARACETAMOL, Flag.CUT_OFF)]],
}


def test_a_join_written_for_surechembl_finds_the_accepted_compounds(tmp_path):
    lake = write_lake(tmp_path, PATENTS, metadata={"family_id": "7", "cpc": "A61K 31/00; C07D"})
    query = """select patent_number, country, family_id, cpc, ipc, smiles
               from compounds c join patent_compound_map m on m.compound_id = c.id join patents p on p.id = m.patent_id
               where field_id = 5 and year(publication_date) = 2020 order by all"""
    assert [list(row.values()) for row in lake.sql(query).to_pylist()] == [
        [number, number[:2], 7, ["A61K 31/00", "C07D"], [], smiles]
        for number, smiles in [("EP-2-A1", ASPIRIN), ("EP-2-A1", CAFFEINE), ("US-1-B2", ASPIRIN)]
    ]


def test_ids_are_integers_and_the_same_in_every_lake(tmp_path):
    one, other = write_lake(tmp_path / "1", PATENTS), write_lake(tmp_path / "2", {"WO-3-A1": [[CAFFEINE]]})
    [compound] = other.sql("from compounds").to_pylist()
    assert list(compound) == ["id", "smiles", "inchi", "inchi_key", "mol_weight"]
    assert isinstance(compound["id"], int)
    assert compound in one.sql("from compounds").to_pylist()
    assert other.sql("select family_id from patents").to_pylist() == [{"family_id": -1}]
