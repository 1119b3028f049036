"""Inputs and outputs on S3 and HDFS, in each spelling of their URIs."""

import os

import pyarrow as pa
import pytest

import apriori_kit as ak
from support import stores
from support.oracle import as_dict
from support.saving import around_loading, counted, mined, refusal, write_delta, written

ROOTS = ["s3://shop", "s3a://shop", "s3n://shop", "hdfs:", "hdfs://", "hdfs://127.0.0.1:9000"]
LONG = {"basket": "order", "item": "product"}


@pytest.fixture(scope="module")
def upload(tmp_path_factory):
    """Copies a local folder to the top of both stores."""
    place = tmp_path_factory.mktemp("stores")
    with stores.s3_bucket("shop") as s3, stores.hdfs_over(place / "hdfs", place / "conf") as root:

        def copy(folder):
            for file in filter(os.path.isfile, folder.rglob("*")):
                name = file.relative_to(folder).as_posix()
                written(root, name, file.read_bytes())
                with s3.open_output_stream(f"shop/{name}", compression=None) as stream:
                    stream.write(file.read_bytes())

        yield copy


@pytest.mark.parametrize("root", ROOTS)
def test_baskets_are_read_and_itemsets_written(upload, tmp_path, root):
    written(tmp_path, "my baskets.dat", "1 2\n2\n")
    upload(tmp_path)
    ak.itemsets(f"{root}/my baskets.dat", min_count=1, output=f"{root}/found.parquet")
    assert as_dict(ak.load(f"{root}/found.parquet")) == counted([[1, 2], [2]])[1]
    assert "does not exist" in refusal(f"{root}/absent.dat")


@pytest.mark.parametrize("root", ["s3a://shop", "hdfs:"])
def test_a_partitioned_folder_with_escaped_names(upload, tmp_path, root):
    written(tmp_path, "parts/product=a%2Fb #1/0.csv", "order,price\n1,5\n")
    written(tmp_path, "parts/product=c/0.csv", "order,price\n1,5\n2,5\n")
    upload(tmp_path)
    assert mined(f"{root}/parts/", **LONG) == counted([["a/b #1", "c"], ["c"]])


@pytest.mark.parametrize(
    ("root", "partition"),
    [("s3a://shop/one", "shop=x%2520y%2525"), ("hdfs:/two", "shop=x%20y%25")],
)
def test_a_delta_table(upload, tmp_path, root, partition):
    rows = pa.table({"order": [1, 1, 2], "product": ["a", "b", "c"], "shop": ["x y%"] * 3})
    table = write_delta(tmp_path / root.rpartition("/")[2], rows, partition_by="shop")
    table.create_checkpoint()
    table.delete("product = 'b'")
    upload(tmp_path)
    assert mined(root, **LONG) == mined(f"{root}/{partition}", **LONG) == counted(["a", "c"])


@pytest.mark.parametrize("root", ["s3a://shop", "hdfs:"])
def test_a_file_that_is_replaced_by_one_of_the_same_size(upload, tmp_path, root):
    written(tmp_path, "replaced.dat", "1 2\n")
    upload(tmp_path)
    written(tmp_path, "replaced.dat", "3 4\n")
    with around_loading(before=lambda: upload(tmp_path)):
        assert "replaced.dat changed during the run" in refusal(f"{root}/replaced.dat")


def test_a_file_uri_with_one_slash(tmp_path):
    path = written(tmp_path, "my parts/a.dat", "1 2\n")
    assert mined(f"file:{path}") == mined(f"file://{path.parent}") == counted([[1, 2]])
