"""Each runs score code over an Arrow table, and gives the result's columns by name."""

import os
import secrets
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from pyarrow import parquet

from tests.scoring.data_step import run_data_step


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def _columns(cursor):
    names = [column[0] for column in cursor.description]
    return dict(zip(names, map(list, zip(*cursor.fetchall(), strict=True)), strict=True))


@contextmanager
def python():
    def run(code, table):
        module = {"__name__": "generated"}
        exec(code, module)
        return table.to_pydict() | {module["OUTPUT"]: [module["score"](row) for row in table.to_pylist()]}

    yield run


@contextmanager
def sas():
    yield run_data_step


@contextmanager
def duckdb():
    import duckdb

    def run(code, table, name="customers"):
        with duckdb.connect() as database:
            database.from_arrow(table).to_table(quoted(name))
            assert len(database.extract_statements(code)) == 1
            return _columns(database.execute(code))

    yield run


@contextmanager
def postgres(settings="ENCODING 'UTF8'", client="UTF8"):
    """A database of its own with these settings. The code reaches it as a file would, from a client set to `client`."""
    if not (address := os.environ.get("UPLIFT_TEST_POSTGRES")):
        pytest.skip("PostgreSQL is started by .ci/run")
    import psycopg

    types = {"double": "float8", "float": "real", "int64": "bigint", "string": "text", "bool": "boolean"}
    types |= {"date32[day]": "date", "timestamp[us]": "timestamp", "decimal128(9, 2)": "numeric(9, 2)"}
    types |= {"time64[us]": "time"}
    own = f"test_{secrets.token_hex(4)}"

    def run(code, table, name="customers"):
        connection = psycopg.connect(address, dbname=own, client_encoding="UTF8")
        with connection as database, database.transaction(force_rollback=True):
            columns = ", ".join(f"{quoted(field.name)} {types[str(field.type)]}" for field in table.schema)
            database.execute(f"CREATE TABLE {quoted(name)} ({columns})")
            with database.cursor().copy(f"COPY {quoted(name)} FROM STDIN") as copy:
                for row in table.to_pylist():
                    copy.write_row(list(row.values()))
            database.execute(f"ANALYZE {quoted(name)}")
            database.execute(f"SET client_encoding = '{client}'")
            return _columns(database.execute(code.encode(), binary=True))  # which allows one statement only

    with psycopg.connect(address, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {own} TEMPLATE template0 {settings}")
        try:
            yield run
        finally:
            server.execute(f"DROP DATABASE {own} WITH (FORCE)")


@contextmanager
def spark():
    if not os.environ.get("UPLIFT_TEST_SPARK"):
        pytest.skip("Spark is installed by .ci/run")
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    from pyspark.sql import SparkSession

    with tempfile.TemporaryDirectory() as folder:
        local = {"spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1", "spark.sql.warehouse.dir": folder}
        local["spark.sql.timeType.enabled"] = "true"
        session = SparkSession.builder.master("local[1]").config(map=local).getOrCreate()

        def run(code, table, name="customers"):
            parquet.write_table(table, path := Path(folder, f"{secrets.token_hex(4)}.parquet"))
            session.read.parquet(str(path)).createOrReplaceTempView(f"`{name}`")
            found = session.sql(code)
            return dict(zip(found.columns, map(list, zip(*found.collect(), strict=True)), strict=True))

        yield run
        session.stop()


ENGINES = {engine.__name__: engine for engine in (python, sas, duckdb, postgres, spark)}
