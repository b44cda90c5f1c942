from mlsql.cli import run

run()
